"""From `pulse` to a screen that takes typing, against a bare Textual app with one input.

    python -m tests.bench.first_frame

Each runs in a pseudo-terminal. A key is pressed as soon as the input is drawn, and the time ends when the program has
drawn that key.
"""

import os
import pty
import select
import statistics
import subprocess
import sys
import tempfile
import termios
import time
from pathlib import Path

import psutil

from tests.support.terminal import PULSE, Terminal

ROUNDS = 11
KEY = "§"
BARE = """
from textual.app import App
from textual.widgets import Input

class Bare(App):
    def compose(self):
        yield Input(placeholder="Ask for something")

Bare().run()
"""


def read_until(screen, text):
    seen = b""
    while text.encode() not in seen:
        assert select.select([screen], [], [], 120)[0], f"'{text}' never appeared"
        seen += os.read(screen, 65536)


def opening(command, env, last_text=""):
    """Seconds until the key is drawn, the processor time used by then, and seconds until `last_text` is drawn."""
    screen, inside = pty.openpty()
    termios.tcsetwinsize(inside, (36, 120))
    started = time.perf_counter()
    process = subprocess.Popen(command, env=env, stdin=inside, stdout=inside, stderr=inside, start_new_session=True)
    try:
        read_until(screen, "for something")
        os.write(screen, KEY.encode())
        read_until(screen, KEY)
        takes_typing = time.perf_counter() - started
        used = sum(psutil.Process(process.pid).cpu_times()[:2])
        read_until(screen, last_text)
        return takes_typing, used, time.perf_counter() - started
    finally:
        process.kill()
        process.wait()
        os.close(screen)
        os.close(inside)


def main():
    with tempfile.TemporaryDirectory() as folder, Terminal(Path(folder)) as terminal:
        env = terminal.env | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": f"{folder}/bytecode"}
        env |= {"TERM": "xterm-256color", "PYTHONUTF8": "1"}
        programs = (([sys.executable, "-c", BARE], env), ([PULSE], env, "Nothing is waiting"))
        _, *rounds = [[opening(*each) for each in programs] for _ in range(ROUNDS + 1)]  # the first compiles
    for column, name in enumerate(("it takes typing (limit 1.5)", "the same in processor time", "all its panes")):
        ratio = statistics.median(pulse[column] / bare[column] for bare, pulse in rounds)
        bare, pulse = (statistics.median(each[side][column] for each in rounds) for side in (0, 1))
        print(f"{name}: {ratio:.2f} x the bare app's time; {pulse:.2f} s and {bare:.2f} s")


if __name__ == "__main__":
    main()
