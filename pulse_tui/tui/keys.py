"""The keys that work on every screen."""

SCREENS = {"chat": "f2", "memory": "f3", "patrols": "f4", "desk": "f5", "activity": "f6", "skills": "f7"}
COMMAND_KEYS = {
    "new": "ctrl+n",
    "open": "ctrl+o",
    "search": "ctrl+f",
    "undo": "ctrl+z",
    "approvals": "ctrl+g",
    "retry": "ctrl+r",
    "background": "ctrl+b",
    "copy": "ctrl+y",
    "pause": "f8",
    "raise": "f9",
    "help": "f1",
    "quit": "ctrl+q",
    "keep": "ctrl+t",
}
