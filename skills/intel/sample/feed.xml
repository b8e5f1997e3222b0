<?xml version="1.0" encoding="utf-8"?>
<rss version="2.0">
  <channel>
    <title>Sample garden notes</title>
    <link>https://garden.example/</link>
    <item>
      <title>A compost heap that stays warm in winter</title>
      <link>https://garden.example/compost</link>
      <pubDate>$hours_ago_3</pubDate>
      <description>Size matters more than the recipe: a cubic metre holds its heat.</description>
    </item>
    <item>
      <title>Why your tomatoes split</title>
      <link>https://garden.example/tomatoes</link>
      <pubDate>$hours_ago_7</pubDate>
      <description>Uneven watering is the usual cause, and mulch is the cheap cure.</description>
    </item>
    <item>
      <title>The case against digging</title>
      <link>https://garden.example/no-dig</link>
      <pubDate>$hours_ago_26</pubDate>
      <description>Undisturbed beds grow fewer weeds.</description>
    </item>
  </channel>
</rss>
