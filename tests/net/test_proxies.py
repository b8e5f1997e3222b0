import asyncio
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
import pytest
from websockets.asyncio.client import connect
from websockets.asyncio.server import serve as serve_sockets

from pulse_tui.browser.relay import Relay
from pulse_tui.config.home import Home
from pulse_tui.llm.request import ModelError
from pulse_tui.net.http import HttpError
from pulse_tui.net.proxies import proxy_for
from pulse_tui.patrol.service import install, service_for
from tests.llm.stand_ins import hello, says, serve, use

FAR = "far.example"
"""Only the test's proxy is ever given this name, and it answers for it."""


@pytest.mark.parametrize(
    "host", ["127.0.0.1:80", "127.8.0.1", "localhost:1", "LOCALHOST", "a.localhost", "[::1]", "0.0.0.0"]
)
def test_this_machine_is_never_behind_the_proxy(monkeypatch, host):
    monkeypatch.setenv("ALL_PROXY", "http://proxy.example:3128")
    assert proxy_for(f"http://{host}/v1") is None


@pytest.mark.parametrize(
    ("variables", "url", "proxy"),
    [
        ({"https_proxy": "p.example:1"}, "https://a.example", "http://p.example:1"),
        ({"https_proxy": "p.example:1"}, "http://a.example", None),
        ({"https_proxy": "p.example:1"}, "wss://a.example", "http://p.example:1"),
        ({"ALL_PROXY": "socks://p.example:1/"}, "https://a.example", "socks5h://p.example:1/"),
        ({"ALL_PROXY": "p.example:1", "NO_PROXY": "b.example, .a.example"}, "https://x.a.example:8443", None),
        ({"ALL_PROXY": "p.example:1"}, "https://notlocalhost", "http://p.example:1"),
    ],
)
def test_the_proxy_is_chosen_by_the_usual_variables(monkeypatch, variables, url, proxy):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert proxy_for(url) == proxy


@asynccontextmanager
async def socks_proxy(monkeypatch, port):
    """A SOCKS5 proxy that leads every connection to one port on loopback. Yields the names that it was asked for."""
    asked = []

    async def copy(source, target):
        with suppress(ConnectionError):
            while data := await source.read(65536):
                target.write(data)
        target.close()

    async def relay(reader, writer):
        await reader.read(3)
        writer.write(b"\5\0")
        asked.append((await reader.read(300))[5:-2].decode())
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        writer.write(b"\5\0\0\1" + bytes(6))
        await asyncio.gather(copy(reader, far_writer), copy(far_reader, writer))

    async with await asyncio.start_server(relay, "127.0.0.1", 0) as server:
        monkeypatch.setenv("ALL_PROXY", f"socks://127.0.0.1:{server.sockets[0].getsockname()[1]}/")
        yield asked


async def test_a_hosted_model_is_reached_through_socks(lab, pulse, site, monkeypatch):
    serve(site, lambda _: says("Hi"))
    use(lab, site, "deepseek/m", base_url=f"http://{FAR}")
    async with socks_proxy(monkeypatch, urlsplit(site.url).port) as asked:
        assert (await hello(pulse)).text == "Hi"
    assert asked == [FAR]


async def test_a_channels_socket_goes_through_socks(monkeypatch):
    async with (
        serve_sockets(lambda socket: socket.send("Hi"), "127.0.0.1", 0) as server,
        socks_proxy(monkeypatch, server.sockets[0].getsockname()[1]) as asked,
        connect(f"ws://{FAR}", proxy=proxy_for(f"ws://{FAR}")) as socket,
    ):
        assert (await socket.recv(), asked) == ("Hi", [FAR])


@pytest.mark.parametrize("free", [True, False])
async def test_a_model_on_this_machine_is_reached_directly(lab, pulse, site, monkeypatch, free):
    monkeypatch.setenv("HTTP_PROXY", site.url)
    lab.configure(providers={"test": lab.model.config["providers"]["test"] | {"free": free}})
    assert (await hello(pulse)).text == "Hello."
    assert not site.requests


async def test_a_proxy_that_is_down_is_named_without_its_password(lab, pulse, site, monkeypatch):
    use(lab, site, "deepseek/m", base_url=f"http://{FAR}")
    lab.model.close()
    monkeypatch.setenv("HTTP_PROXY", f"http://ann:hunter2@{urlsplit(lab.model.url).netloc}")
    with pytest.raises(ModelError, match=r"through the proxy 127\.0\.0\.1") as raised:
        await hello(pulse)
    assert "hunter2" not in str(raised.value)


async def test_a_proxy_of_an_unknown_kind_is_a_clear_error(pulse, site, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", site.url.replace("http", "socks4"))
    with pytest.raises(HttpError, match="socks5://"):
        await pulse.http.get(f"http://{FAR}")


def test_the_daemon_gets_the_proxy_in_a_private_file(monkeypatch):
    monkeypatch.setenv("https_proxy", "http://ann:hunter2@proxy.example:3128")
    (home := Home.locate()).create()
    service = service_for(home, "linux")
    install(home, service, start=False)
    assert 'Environment="https_proxy=http://ann:hunter2@proxy.example:3128"' in Path(service.file).read_text()
    assert service.file.stat().st_mode & 0o077 == 0


async def test_the_browsers_relay_goes_through_the_proxy(site, monkeypatch):
    async def unknown_here(host, port):
        return []

    site.pages["/"] = "Behind the proxy"
    async with (
        socks_proxy(monkeypatch, int(site.url.rpartition(":")[2])) as asked,
        Relay(unknown_here).listening() as relay,
        httpx2.AsyncClient(proxy=relay, trust_env=False) as browser,
    ):
        assert (await browser.get("http://shop.example/")).text == "Behind the proxy"
    assert asked == ["shop.example"]
