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
