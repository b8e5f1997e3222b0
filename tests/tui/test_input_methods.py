import os
import re
import subprocess
import sys

import pytest

pty = pytest.importorskip("pty")


def test_the_terminal_is_not_asked_to_send_text_as_escape_sequences(tmp_path):
    """An input method's phrase would be one long sequence, which Textual drops."""
    near, far = pty.openpty()
    environment = os.environ | {"PULSE_HOME": str(tmp_path), "TERM": "xterm-kitty"}
    command = [sys.executable, "-m", "pulse_tui"]
    with subprocess.Popen(command, stdin=far, stdout=far, stderr=far, env=environment) as process:
        os.close(far)
        try:
            written = b""
            while not (asked := re.search(rb"\x1b\[>(\d+)u", written)):
                written += os.read(near, 4096)
        finally:
            process.kill()
            os.close(near)
    assert asked[1] == b"1"  # only: tell keys such as shift+enter apart
