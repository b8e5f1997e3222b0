"""The installed browser, unable to look up any name, so that nothing but loopback is reached."""

import shlex
import shutil
from contextlib import suppress

import psutil

from pulse_tui.browser.launching import find_program
from pulse_tui.core.errors import PulseError
from tests.support.needs import need


def confined(folder, *, light=False):
    """The `browser` section of a configuration. It is always headless, so that logging in needs no desktop.

    `light` takes Chromium's headless shell if it is installed, for tests that are about pages and not the browser.
    """
    program = shutil.which("chromium-headless-shell") if light else None
    with suppress(PulseError):
        program = find_program(program)
    flags = "--headless '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'"
    flags += " --blink-settings=allowScriptsToCloseWindows=true"  # so that a page can stand in for the person
    # Pulse's relay would look names up for it, so only loopback goes that way.
    flags += " '--proxy-bypass-list=*;<-loopback>'"
    # Pulse's own list is taken out, since the last one wins and Debian's launcher reorders flags.
    dropping = 'for each; do shift; case $each in --proxy-bypass-list=*) ;; *) set -- "$@" "$each";; esac; done'
    script = folder / "chromium"
    script.write_text(
        f'#!/bin/sh\n{dropping}\nexec {shlex.quote(need(program, "Chromium is not installed"))} {flags} "$@"\n'
    )
    script.chmod(0o755)
    return {"executable": str(script)}


def processes(home):
    """Those that have one of this home's profiles open, and this process's own driver."""
    found, own = [], psutil.Process().children()
    for process in psutil.process_iter(["cmdline"]):
        line = " ".join(process.info["cmdline"] or ())
        if f"{home}/browser" in line or ("run-driver" in line and process in own):
            found.append(process)
    return found
