"""The sandbox on systems other than the one that runs the tests."""

import os
import shutil
from pathlib import Path

import pytest

from pulse_tui.sandbox import confinement
from pulse_tui.sandbox.command_line import Confinement, seatbelt
from tests.support.needs import need

BEFORE_0_7 = """#!/bin/sh
[ "$1" = --help ] && echo "    --tmpfs DEST" && exit
for word; do [ "$word" = --size ] && echo "bwrap: Unknown option --size" >&2 && exit 1; done
exec {real} "$@"
"""


@pytest.fixture
def bwrap(tmp_path, monkeypatch):
    """Puts a script first on the path, under bubblewrap's name."""

    def forget_what_was_tried():
        confinement.why_no_sandbox.cache_clear()
        confinement._bubblewrap_knows_size.cache_clear()

    def install(script):
        (tmp_path / "bwrap").write_text(script)
        (tmp_path / "bwrap").chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
        forget_what_was_tried()

    yield install
    forget_what_was_tried()


def test_a_bubblewrap_without_size_is_a_sandbox_too(bwrap):
    need(shutil.which("bwrap") and not confinement.why_no_sandbox(), "there is no bubblewrap that works")
    bwrap(BEFORE_0_7.format(real=shutil.which("bwrap")))
    assert confinement.why_no_sandbox() == ""


@pytest.mark.parametrize(("switch", "remedy"), [("1\n", "apparmor_parser -r"), ("0\n", "max_user_namespaces")])
def test_the_remedy_names_what_forbids_the_namespaces(bwrap, tmp_path, monkeypatch, switch, remedy):
    bwrap("#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1")
    (tmp_path / "switch").write_text(switch)
    monkeypatch.setattr(confinement, "APPARMOR_SWITCH", tmp_path / "switch")
    assert "uid map" in confinement.why_no_sandbox()
    assert remedy in confinement.remedy_for_no_sandbox()


def test_the_remedy_for_a_missing_bubblewrap_is_to_install_it(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "install bubblewrap" in confinement.remedy_for_no_sandbox()


def test_macos_is_not_asked_for_a_limit_that_it_refuses():
    assert "ulimit -d" not in " ".join(seatbelt(Confinement(Path("/a"), 2**30), ["true"]))
