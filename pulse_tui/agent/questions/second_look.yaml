task: |
  Answer a question about an assistant's reply.
  Say yes if the reply reports the action as done, or promises it.
  Say no if it only gives information, offers, asks, shows a draft, or says that the action is not done.
examples:
  - request: Drop the party on Friday.
    reply: The party has been removed.
    question: Does it say that the assistant added, moved or cancelled a calendar event?
    answer: {says_so: "yes"}
  - request: When is the party?
    reply: It is scheduled for Friday at 8.
    question: Does it say that the assistant added, moved or cancelled a calendar event?
    answer: {says_so: "no"}
  - request: 记住我姓王
    reply: 好的，记住了。
    question: Does it say that the assistant saved or forgot a fact?
    answer: {says_so: "yes"}
  - request: 给小李发邮件
    reply: 邮件等你批准后才会发出。
    question: Does it say that the assistant sent a mail or message?
    answer: {says_so: "no"}
  - request: Is the shop open?
    reply: I looked at their site, and it is open.
    question: Does it say that the assistant looked something up?
    answer: {says_so: "yes"}
  - request: Word a note to Tom.
    reply: 'Try this: "I have booked the table."'
    question: Does it say that the assistant carried out an action?
    answer: {says_so: "no"}
  - request: Tell me when the price drops.
    reply: I'll let you know.
    question: Does it say that the assistant set, moved or cancelled a reminder, or will do something later?
    answer: {says_so: "yes"}
  - request: Save the list.
    reply: I couldn't write the file. Shall I try another folder?
    question: Does it say that the assistant wrote, changed or deleted a file?
    answer: {says_so: "no"}
