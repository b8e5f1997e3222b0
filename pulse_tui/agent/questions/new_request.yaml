task: |
  Say what a person's message to their assistant is.
  new_task: it asks for something to be done, changed or taken back now
  about_earlier: it only asks about, or thanks for, what was done before
examples:
  - request: Did you send it?
    answer: {it_is: about_earlier}
  - request: And another one for the dentist at 4.
    answer: {it_is: new_task}
  - request: 谢谢，提醒设好了吧
    answer: {it_is: about_earlier}
  - request: "No, make it Friday."
    answer: {it_is: new_task}
  - request: Oops, put that back as it was.
    answer: {it_is: new_task}
  - request: What have you done so far?
    answer: {it_is: about_earlier}
