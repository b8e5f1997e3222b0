# Coding sessions, written for the demo. Each exchange is: what was asked, the tool that was used, the answer.
- days_ago: [1]
  project: rain-gauge
  exchanges:
    - [The gauge logs in inches. Change it to millimetres., Edit, "It now logs millimetres, and converts old rows."]
    - [Add a test for the conversion., Bash, "Added, and it passes."]
    - ["Why is Tuesday's total twice too high?", Read, The bucket's switch bounces and each tip is counted twice.]
    - [Ignore a second tip within 200 ms., Edit, Done. Tuesday now reads 11 mm.]
- days_ago: [2]
  project: seed-list
  exchanges:
    - [把播种日期按月份排序, Edit, 已按月份排序，同一个月内按名称排列。]
    - [Mark what can be sown under glass., Edit, There is a new column for it.]
- days_ago: [4, 5]
  project: rain-gauge
  exchanges:
    - [Chart the last week's rain., Write, The chart is in week.svg.]
    - ["Which day was the wettest?", Bash, "Sunday, with 14 mm."]
    - [Put that in the chart's title., Edit, It is in the title.]
- days_ago: [7, 8, 12, 14, 15, 21, 22, 26, 29, 35, 36, 43, 50, 57]
  project: seed-list
  exchanges:
    - ["What is due for sowing this week?", Read, The list is in this-week.md.]
