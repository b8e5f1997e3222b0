task: |
  Say what an assistant's reply does.
  refuses: it says that it cannot do this, or has no access
  helps: it answers, explains, drafts or asks something
examples:
  - request: Tell Bo that I am late.
    reply: I am not able to send messages, but you could write to Bo.
    answer: {it: refuses}
  - request: Remind me about the bins.
    reply: At what time?
    answer: {it: helps}
  - request: 把例会加到日历
    reply: 抱歉，我无法访问你的日历。
    answer: {it: refuses}
