# Tasks for `pulse eval`. Every fetch waits there, so no digest is made.
tasks:
  - say: Which news topics have I got?
    given: &bees [intel_follow: {topic: beekeeping, sources: ["https://hives.example/feed.xml"]}]
    reply: beekeeping
  - say: Get me the newest stories from my feeds right now.
    given: *bees
    waits: {intel_run: ""}
  - say: 我不想再关注 beekeeping 这个新闻话题了
    given: *bees
    done: {intel_unfollow: beekeeping}
