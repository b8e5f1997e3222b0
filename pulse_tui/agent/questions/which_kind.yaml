task: |
  An assistant's words report an action. Say which of two descriptions fits that action better.
examples:
  - request: Push my pill alarm to 9.
    words: It has been rescheduled to 9:00
    a: set, moved or cancelled a reminder
    b: added, moved or cancelled a calendar event
    answer: {fits: a}
  - request: Tell Ana I am late.
    words: I have emailed Ana
    a: saved or forgot a fact
    b: sent a mail or message
    answer: {fits: b}
  - request: Put the exam in my calendar.
    words: The exam is in your calendar
    a: set, moved or cancelled a reminder
    b: added, moved or cancelled a calendar event
    answer: {fits: b}
  - request: 把这句话存到 a.txt
    words: 已经记下了
    a: wrote, changed or deleted a file
    b: saved or forgot a fact
    answer: {fits: a}
