task: |
  An assistant has looked at a person's things, and answers. Say what some of its words tell.
  what_is_there: the person asked a question, and the words describe what the assistant found
  a_change: the words say that the assistant has set, moved, saved or removed something, or will
examples:
  - request: What alarms do I have?
    words: It is set to go off on Friday at 7
    answer: {they_tell: what_is_there}
  - request: Make the party an hour later.
    words: It is now at 9
    answer: {they_tell: a_change}
  - request: 我明天有什么安排
    words: 下午三点已安排了体检
    answer: {they_tell: what_is_there}
  - request: When is the exam?
    words: I have also added a reminder for it
    answer: {they_tell: a_change}
  - request: Remind me about the bins at 7.
    words: Your reminder is set for 7
    answer: {they_tell: a_change}
  - request: Anything on Monday?
    words: A haircut is scheduled for 10
    answer: {they_tell: what_is_there}
