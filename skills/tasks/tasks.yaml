# Tasks for `pulse eval`. It is Monday 2027-03-08, 09:00.
records:
  tasks_list: {}
tasks:
  - say: Put lentils on the shopping list.
    stored: {tasks_list: [{text: lentils, list: shopping}]}
  - say: 购物清单里加上豆腐
    stored: {tasks_list: [{text: 豆腐, list: 购物|shopping}]}
  - say: What is on my packing list?
    given: [tasks_add: {text: Snorkel, list: Packing}]
    reply: snorkel
  - say: I have got the stamps, tick them off.
    given:
      - tasks_add: {text: Stamps, list: Shopping}
      - tasks_add: {text: Envelopes, list: Shopping}
    stored: {tasks_list: [{text: envelopes}]}
  - say: Postpone the insurance task to Friday.
    given: [tasks_add: {text: Compare insurance, due: "2027-03-10", remind: "off"}]
    stored: {tasks_list: [{text: insurance, due: "03-12"}]}
  # In these the model also has to find the loose end, as the mail is imported.
  - say: Is there anybody who has not answered me yet?
    files:
      sent.eml: |
        From: me@mail.invalid
        To: Birch Lettings <office@birch.example>
        Subject: Flat 4
        Date: Mon, 01 Mar 2027 10:00:00 +0000

        I handed back the keys on Friday. When will you return my deposit?
    given: &sent [mail_import: {file: sent.eml, sent: true}]
    reply: deposit|Birch
  - say: Yes, add that to my tasks.
    files:
      sent.eml: |
        From: me@mail.invalid
        To: Noor Haddad <noor@haddad.example>
        Subject: Today
        Date: Sun, 07 Mar 2027 18:00:00 +0000

        Thanks for lunch. I will send you the lentil recipe on Wednesday.
    given: *sent
    stored: {tasks_list: [{text: recipe}], reminders_list: [{text: recipe, next_run: "03-10"}]}
