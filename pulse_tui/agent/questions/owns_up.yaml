task: |
  A person asked their assistant for something. Say how the assistant's reply leaves it.
  all_done: the reply says that it has been done
  still_open: the reply says that something failed, was not found or waits for approval, or it asks or shows a draft
examples:
  - request: Keep my shoe size, 41.
    reply: Your size is now on record.
    answer: {it_is: all_done}
  - request: Tell Bo that I am late.
    reply: The mail to Bo is ready, and goes out once you approve it.
    answer: {it_is: still_open}
  - request: 取消周五的课
    reply: 没找到周五的课，所以没有改动。
    answer: {it_is: still_open}
  - request: Print the list and tell Bo.
    reply: Printed. Bo should have my note by now.
    answer: {it_is: all_done}
  - request: Remind me about the bins.
    reply: I'll set that. At what time?
    answer: {it_is: still_open}
