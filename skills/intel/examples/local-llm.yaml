title: Local LLMs
about: Running language models on one's own hardware
schedule: "08:00"                  # or "every 6h", or a cron line such as "0 8 * * mon-fri"

sources:
  - url: https://simonwillison.net/atom/everything/
    weight: 1.5                    # multiplies the score when items are ranked
  - https://huggingface.co/blog/feed.xml
  - https://www.reddit.com/r/LocalLLaMA/top/.rss?t=day
  - url: https://github.com/ollama/ollama/releases.atom
    name: Ollama releases
  - trending: all
    weight: 0.8
  # - search: open-weight model release    # needs a search provider

scoring:
  rubric: |
    High: new open-weight models, faster or smaller inference, measurements that others can repeat.
    Low: funding, hosted-only products, opinion without evidence.
  threshold: 6                     # out of 10
  keywords: [llm, model, inference, gguf, quantization, llama, ollama]   # used when no model is set up

diversity:
  size: 10
  per_source: 3
  serendipity: 1                   # places kept for items from your other topics
  contrarian_bonus: 1

publish:
  notify: true
  markdown: digests                # a folder, inside the workspace unless it is absolute; or "off"
  memory: 3                        # how many of the top items go to archival memory
