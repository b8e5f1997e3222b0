"""A program in a real terminal, which tmux provides."""

import os
import shlex
import subprocess
import time
from contextlib import contextmanager

import psutil

from tests.support.needs import program
from tests.support.terminal import wait_for


class Window:
    def __init__(self, socket):
        self._tmux = [program("tmux"), "-u", "-f", os.devnull, "-S", str(socket)]

    def tmux(self, *words, **options):
        return subprocess.run([*self._tmux, *words], capture_output=True, text=True, **options).stdout

    def say(self, text):
        self.tmux("send-keys", "-l", text)
        self.tmux("send-keys", "Enter")

    def has_ended(self):
        try:
            return self.process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    def wait_for(self, text, seconds=120):
        deadline = time.monotonic() + seconds
        while text not in (seen := self.tmux("capture-pane", "-p")):
            assert time.monotonic() < deadline, f"'{text}' never appeared:\n{seen}"
            time.sleep(0.02)


@contextmanager
def window(terminal, *command, env=None):
    """At the end the terminal is closed, and the program must then exit by itself."""
    opened = Window(terminal.folder / f"tmux-{os.urandom(3).hex()}")
    size = ("-x", "120", "-y", "36")
    starting = ("new", "-d", *size, "-P", "-F", "#{pane_pid}", f"exec {shlex.join(map(str, command))}")
    opened.process = psutil.Process(int(opened.tmux(*starting, env=terminal.env | (env or {}))))
    try:
        yield opened
    finally:
        opened.tmux("kill-server")
        try:
            wait_for(opened.has_ended)
        finally:
            if not opened.has_ended():
                opened.process.kill()
