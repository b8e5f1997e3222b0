title: Python
about: The Python language, its releases and its libraries
schedule: 0 8 * * mon

sources:
  - url: https://peps.python.org/peps.rss
    weight: 1.5
  - https://blog.python.org        # a site's address is enough: its feed is found
  - https://planetpython.org/rss20.xml
  - trending: python
    since: weekly

max_age: 14d

scoring:
  rubric: |
    High: releases, accepted proposals, security fixes, and tools that change how one works.
    Low: beginners' tutorials, event notices, advertisements.
