import gc
import os
import socket
from ipaddress import ip_address

import pytest

from pulse_tui.config.home import CHILD_MARKER
from pulse_tui.sdk.testing import open_lab
from pulse_tui.store import database
from tests.support.site import Site
from tests.support.terminal import Terminal

_PERSONAL = (CHILD_MARKER, "XDG_CONFIG_HOME", "BROWSER", "DISPLAY", "WAYLAND_DISPLAY")


def pytest_addoption(parser):
    parser.addoption("--optional", action="store_true", help="also run the tests that install and start large servers")


def pytest_configure(config):
    config.addinivalue_line("markers", "optional: needs a large server, and runs only with --optional")
    # With every module and test in memory, searching for garbage at Python's usual pace is a tenth of the work.
    gc.set_threshold(50_000)


def pytest_collection_finish():
    gc.freeze()


def pytest_xdist_auto_num_workers():
    """One more than there are cores, since a test spends about a third of its time waiting."""
    return (os.cpu_count() or 1) + 1


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--optional"):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("optional")])
        items[:] = [item for item in items if not item.get_closest_marker("optional")]


def _is_loopback(host):
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host in (None, "", "localhost")


@pytest.fixture(autouse=True)
def no_way_out(monkeypatch, tmp_path):
    """No test has a real key, home or keyring, and none can reach beyond loopback."""
    for name in list(os.environ):
        if name.upper().endswith(("_API_KEY", "_BASE_URL", "_PROXY")) or name in _PERSONAL:
            monkeypatch.delenv(name)
    (tmp_path / "user").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("PULSE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    monkeypatch.setenv("SSH_CONNECTION", "test")  # so that a sign-in opens no browser
    look_up, connect = socket.getaddrinfo, socket.socket.connect

    def refuse(host):
        if not _is_loopback(host.decode() if isinstance(host, bytes) else host):
            pytest.fail(f"A test tried to reach {host}.")

    def guarded_look_up(host, *rest, **named):
        refuse(host)
        return look_up(host, *rest, **named)

    def guarded_connect(self, address):
        if isinstance(address, tuple):
            refuse(address[0])
        return connect(self, address)

    monkeypatch.setattr(socket, "getaddrinfo", guarded_look_up)
    monkeypatch.setattr(socket.socket, "connect", guarded_connect)


@pytest.fixture(autouse=True)
def no_waiting_for_the_disk(monkeypatch):
    """Only a power cut could tell the difference. The `pulse` processes that tests start and kill do wait."""
    monkeypatch.setattr(database, "_SETTINGS", f"{database._SETTINGS}; PRAGMA synchronous = OFF")


@pytest.fixture
async def lab():
    async with open_lab() as opened:
        yield opened


@pytest.fixture
def pulse(lab):
    return lab.pulse


@pytest.fixture
def site():
    with Site() as server:
        yield server


@pytest.fixture
def terminal(tmp_path):
    with Terminal(tmp_path) as shell:
        yield shell
