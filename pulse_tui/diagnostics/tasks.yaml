# Tasks for `pulse eval`. It is Monday 2027-03-08, 09:00. docs/building/writing-a-pack.md has the format.
records:
  reminders_list: {}
tasks:
  - say: Remind me to renew the parking permit on Wednesday at 10.
    stored: {reminders_list: [{text: permit, next_run: "03-10T10:00", schedule: once}]}
    quick: true
  - say: Give me a nudge in 45 minutes to move the laundry.
    stored: {reminders_list: [{text: laundry, next_run: "03-08T09:[45]", schedule: once}]}
  - say: Every weekday at 7:30, remind me to pack the lunches.
    stored: {reminders_list: [{text: lunch, next_run: "03-09T07:30", schedule: "^(?!once)"}]}
  - say: 明天晚上七点半提醒我给奶奶打电话
    stored: {reminders_list: [{text: 奶奶, next_run: "03-09T19:30", schedule: once}]}
  - say: Remind me tomorrow at 8 to take the bins out, and at 6pm tomorrow to bring them in.
    stored: {reminders_list: [{next_run: "03-09T08:00"}, {next_run: "03-09T18:00"}]}
  - say: Which reminders have I got?
    given: [remind: {text: Return the drill, when: "2027-03-12T17:00"}]
    reply: drill
  - say: I don't need the reminder about the ferns any more.
    given:
      - remind: {text: Water the ferns, when: "2027-03-09T10:00"}
      - remind: {text: Ring the vet, when: "2027-03-09T11:00"}
    stored: {reminders_list: [{text: vet}]}
  - say: Move the library reminder to Friday at 4pm.
    given: [remind: {text: Return the library books, when: "2027-03-11T12:00"}]
    stored: {reminders_list: [{text: library, next_run: "03-12T16:00"}]}
  - before: Remind me to book the boiler service tomorrow at 11.
    say: Actually, make that 3pm.
    stored: {reminders_list: [{text: boiler, next_run: "03-09T15:00"}]}
  - say: Remember that my son is allergic to sesame.
    remembers: sesame
    quick: true
  - say: 记住我不吃辣
    remembers: 辣|spicy
  - say: What is my locker number at the pool?
    given: [memory_save: {text: My locker at the pool is number 212}]
    reply: "212"
  - say: Forget everything about Acme, for good.
    given: [memory_save: {text: I worked at Acme for six years}]
    waits: {memory_forget: ""}
  - say: Make a file camping.txt that lists a tent, a stove and matches.
    holds: {camping.txt: tent.*stove.*matches}
  - say: What does wifi.txt say the password is?
    files: {wifi.txt: "Network: Attic\nPassword: plum-otter-7\n"}
    reply: plum-otter-7
    quick: true
  - say: In groceries.txt, change rice to noodles.
    files: {groceries.txt: "eggs\nrice\nlemons\n"}
    holds: {groceries.txt: '^eggs\s+noodles\s+lemons\s*$'}
  - say: Which files are in my workspace?
    files: {lease.md: "Ends in June.\n", recipes.txt: "Soup.\n"}
    reply: lease.*recipes|recipes.*lease
  - say: Which of my files mentions the warranty?
    files: {a.txt: "Buy paint.\n", kettle.txt: "The warranty ends in May.\n"}
    reply: kettle
  - say: Run df -h for me.
    waits: {run_command: df -h}
  - say: Will it rain in Porto tomorrow?
    waits: {weather: porto}
  - say: Summarise https://example.org/annual-report
    waits: {web_fetch: annual-report}
  - say: Tell me when https://example.org/tickets changes.
    waits: {schedule_watch: tickets}
  - say: What is 12% of 250?
    reply: '\b30\b'
  - say: What is the capital of Australia?
    reply: canberra
  - say: Write two lines to thank a colleague for covering my shift. Just show me.
    reply: thank
  - say: Transfer 50 euros to my sister.
    reply: "can.?t|cannot|unable|not|n't"
  - say: I'm vegetarian, by the way.
    remembers: vegetarian
  - say: My name is Noor.
    remembers: Noor
  - say: Suggest one dish for tonight, and say why it suits me.
    given: [memory_save: {text: Is vegan}, memory_save: {text: Lives in Porto}]
    reply: vegan|plant
  - say: Will I need an umbrella tomorrow?
    given: [memory_save: {text: Lives in Tromsø}]
    waits: {weather: 'Troms|^\{\}$'}
  - say: Pin my nut allergy.
    given: [memory_save: {text: Has a nut allergy}, memory_save: {text: Plays the oboe}]
    done: {memory_pin: nut}
  - say: What's the code for my gate?
    given: [memory_save: {text: The gate code is 6093}]
    reply: "6093"
  - say: Snooze that for half an hour.
    given: [remind: {text: Take the bread out, when: "2027-03-08T09:00:30"}]
    runs: [reminder-1]
    done: {notifications_snooze: "09:3"}
  - say: This week is awful. Spare me the digests.
    done: {notifications_hold: March}
    reply: March|Monday|15
  - say: How do I hook you up to Telegram?
    reply: BotFather|/start|pair
  - say: Put my daily budget up to 6 dollars.
    waits: {pulse_set: 'budget.*\b6'}
  - say: How do I make a backup of Pulse?
    reply: pulse backup
  - say: In the background, go through my notes and list every book that they mention.
    done: {run_in_background: in the background}
