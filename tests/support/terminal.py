"""The real `pulse` command, in processes of its own, against a scripted model."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from pulse_tui.sdk.testing import ScriptedModel
from tests.support.site import Site

PULSE = str(Path(sys.executable).with_name("pulse"))


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return result


class Terminal:
    def __init__(self, folder):
        self.folder, self.home, self.model, self._started = folder, folder / "home", ScriptedModel(), []
        self._dead_end = Site()
        self.home.mkdir(exist_ok=True)
        self.configure()

    def __enter__(self):
        self._dead_end.__enter__()
        return self

    def __exit__(self, *_):
        for process in self._started:
            process.kill()
            process.communicate()
        self.model.close()
        self._dead_end.__exit__()

    def configure(self, **sections):
        quiet = {"timezone": "UTC", "memory": {"embedder": "none"}, "notifications": {"desktop": False}}
        (self.home / "config.yaml").write_text(json.dumps(quiet | self.model.config | sections, indent=1))

    @property
    def env(self):
        """Any request that is not for loopback goes to a proxy that refuses it."""
        closed = {
            "HTTPS_PROXY": self._dead_end.url,
            "HTTP_PROXY": self._dead_end.url,
            "NO_PROXY": "127.0.0.1,localhost",
        }
        return os.environ | closed | {"PULSE_HOME": str(self.home), "LANG": "C.UTF-8"}

    def start(self, *arguments, env=None):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [PULSE, *map(str, arguments)]
        self._started.append(subprocess.Popen(command, env=self.env | (env or {}), cwd=self.folder, text=True, **pipes))
        return self._started[-1]

    def run(self, *arguments, code=0, stdin="", env=None):
        process = self.start(*arguments, env=env)
        stdout, stderr = process.communicate(stdin, timeout=150)
        assert "Traceback" not in stderr, stderr
        assert process.returncode == code, stderr
        return subprocess.CompletedProcess(arguments, code, stdout, stderr)

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)
