# Tasks for `pulse eval`.
tasks:
  - say: Is anything waiting for my approval?
    reply: "\\bno\\b|nothing|not|n't"
