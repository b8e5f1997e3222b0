"""What macOS and Windows do differently, as far as that can be brought about on Linux."""

from importlib.util import find_spec

import pytest
import truststore

from pulse_tui.config.settings import Provider
from pulse_tui.llm.endpoints import Endpoint
from pulse_tui.llm.local import LocalServers
from pulse_tui.net.proxies import trust_in, websocket_options
from pulse_tui.sandbox.confinement import child_environment
from pulse_tui.search import embedder
from skills.mail.connectors.credentials import _trust
from tests.support.models import CACHE, GGUF
from tests.support.needs import need

WINDOWS_LINE_ENDS = """
import functools, os, sys
sys.stdout.reconfigure(newline="\\r\\n")
os.fdopen = functools.partial(os.fdopen, newline="\\r\\n")
"""
WITHOUT_POSIX = """
import os, signal, sys
sys.modules["resource"] = None
del signal.SIGALRM, signal.alarm, signal.SIGHUP, signal.SIGKILL, os.killpg
"""


@pytest.fixture
def children_start_with(tmp_path, monkeypatch):
    def arrange(code):
        (tmp_path / "system").mkdir()
        (tmp_path / "system/sitecustomize.py").write_text(code)
        monkeypatch.setenv("PYTHONPATH", str(tmp_path / "system"))

    return arrange


async def test_the_embedder_starts_with_windows_line_ends(lab, children_start_with, monkeypatch):
    monkeypatch.setattr("pulse_tui.net.download.model_cache", lambda: CACHE)
    need(all(file.path.exists() for file in embedder.FILES), "no embedder is downloaded: run tests/run.py --models")
    children_start_with(WINDOWS_LINE_ENDS)
    lab.configure(memory={"embedder": "local"})
    (vector,) = await lab.pulse.embedder.embed(["a dog"])
    assert len(vector) == 384


async def test_the_downloaded_model_starts_with_windows_line_ends(children_start_with):
    need(find_spec("xllamacpp"), "the 'local' extra is not installed")
    need(GGUF.exists(), "the test model is not downloaded: run tests/run.py --models")
    children_start_with(WINDOWS_LINE_ENDS)
    servers = LocalServers()
    try:
        endpoint = Endpoint("lab", "local", "", "", 120, True)
        served = await servers.serve(endpoint, str(GGUF), Provider(context=256, threads=1))
        assert served.base_url.startswith("http://127.0.0.1:")
    finally:
        await servers.close()


def test_every_pack_loads_without_the_signals_and_limits_of_posix(terminal, children_start_with):
    children_start_with(WITHOUT_POSIX)
    checks = terminal.json("system", "health")
    assert "broken" not in str(checks)
    assert "Oat milk" in terminal.run("tasks", "add", "Oat milk").stdout


def test_on_macos_mail_and_chat_apps_trust_the_systems_authorities(monkeypatch):
    monkeypatch.setattr("platform.system", lambda: "Darwin")
    for variable in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.delenv(variable, raising=False)
    for trust in (_trust(""), trust_in(""), websocket_options("wss://localhost")["ssl"]):
        assert isinstance(trust, truststore.SSLContext)


def test_a_program_on_windows_is_told_where_the_persons_folders_are(monkeypatch):
    folders = dict.fromkeys(("USERPROFILE", "APPDATA", "LOCALAPPDATA", "TMP", "WINDIR"), r"C:\Users\ann")
    for name, folder in folders.items():
        monkeypatch.setenv(name, folder)
    assert folders.items() <= child_environment().items()
