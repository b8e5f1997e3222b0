"""What packs ask of each other, as typed calls to whichever pack provides them.

A pack provides a contract by naming it in SKILL.md, under `metadata: {provides: NAME}`, and having its tools. A call
of a tool goes through the gate. A lookup only reads, leaves no action, and finds nothing while its pack is dormant.
"""

CONTRACTS = {
    "bookings": "Bookings",
    "calendar": "Calendar",
    "contacts": "Contacts",
    "loose-ends": "LooseEnds",
    "mailbox": "Mailbox",
    "news": "News",
    "research": "Research",
    "spending": "Spending",
    "task-list": "TaskList",
}
"""Each one's name in SKILL.md, and its class in the SDK."""
