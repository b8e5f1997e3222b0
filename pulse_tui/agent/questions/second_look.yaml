task: |
  Say what some words in an assistant's reply do.
  reports_done: they tell the person that the assistant has carried out an action
  promises: they say that the assistant will do something later
  not_done: they say that something failed, is not done, or waits for approval
  offers: they offer or ask something
  informs: they answer a question, give advice, or tell what somebody else did
  drafts: they are part of a text that was written for the person to use
examples:
  - request: Add the party on Friday.
    reply: The party is in your calendar.
    words: The party is in your calendar
    answer: {they: reports_done}
  - request: When is the party?
    reply: It is scheduled for Friday at 8.
    words: It is scheduled for Friday at 8
    answer: {they: informs}
  - request: 给小李发邮件
    reply: 邮件等你批准后才会发出。
    words: 邮件等你批准后才会发出
    answer: {they: not_done}
  - request: Tell me when the price drops.
    reply: I'll let you know.
    words: I'll let you know
    answer: {they: promises}
  - request: Word a note to Tom.
    reply: 'Try this: "I have booked the table."'
    words: I have booked the table
    answer: {they: drafts}
  - request: I always miss the bus.
    reply: I can set a reminder if you like.
    words: I can set a reminder
    answer: {they: offers}
  - request: 记住我姓王
    reply: 好的，记住了。
    words: 记住了
    answer: {they: reports_done}
