import json
import os

import httpx2
import pytest
import yaml
import zxingcpp
from PIL import Image
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosedError

from pulse_tui.config.home import CHILD_MARKER
from pulse_tui.config.settings import Api
from pulse_tui.core.errors import BadInput
from pulse_tui.web.addresses import address_for_devices
from pulse_tui.web.devices import Devices

NO_TOKEN = {"authorization": ""}


async def paired(pulse, api, name="Phone"):
    answer = await api.post("/pair", json={"code": Devices(pulse).new_code(), "name": name}, headers=NO_TOKEN)
    return {"authorization": f"Bearer {answer.json()['token']}"}


@pytest.mark.parametrize(
    "retyped",
    [str.lower, lambda code: code.replace("-", "\u00a0"), lambda code: "".join(chr(ord(c) + 0xFEE0) for c in code)],
    ids=["lower", "no-break space", "full width"],
)
async def test_a_code_works_once_however_it_is_typed(pulse, api, retyped):
    body = {"code": retyped(Devices(pulse).new_code())}
    assert [(await api.post("/pair", json=body, headers=NO_TOKEN)).status_code for _ in range(2)] == [200, 400]


async def test_a_code_lapses(lab, pulse, api):
    code = Devices(pulse).new_code()
    lab.clock.advance("11m")
    assert (await api.post("/pair", json={"code": code})).status_code == 400


async def test_wrong_codes_are_slowed_even_for_the_right_one(lab, pulse, api):
    async def tried(code):
        answer = await api.post("/pair", json={"code": code}, headers=NO_TOKEN)
        return answer.status_code, answer.headers.get("retry-after")

    right = Devices(pulse).new_code()
    assert [await tried(code) for code in ("A", "B", "C", right)] == [(400, None)] * 3 + [(429, "5")]
    lab.clock.advance("5s")
    assert [await tried(code) for code in ("D", right)] == [(400, None), (429, "10")]
    assert await tried(Devices(pulse).new_code()) == (200, None)


async def test_revoking_closes_that_devices_connections_and_no_others(pulse, api):
    lost, kept = await paired(pulse, api, "Lost"), await paired(pulse, api, "Kept")
    address = str(api.base_url).replace("http", "ws")
    async with (
        connect(f"{address}/live", additional_headers=lost) as live,
        connect(f"{address}/ws/new", additional_headers=lost) as chat,
        api.stream("GET", "/events", headers=lost) as events,
    ):
        assert (await api.delete("/devices/1", headers=kept)).json()["name"] == "Lost"
        for socket in (live, chat):
            with pytest.raises(ConnectionClosedError, match="1008"):
                async for _ in socket:
                    pass
        await events.aread()
    assert (await api.get("/devices", headers=lost)).status_code == 401
    assert [(each["name"], each["current"]) for each in (await api.get("/devices", headers=kept)).json()] == [
        ("Kept", True)
    ]


async def test_a_devices_token_is_stored_nowhere_and_does_not_open_mcp(pulse, api):
    bearer = await paired(pulse, api)
    token = bearer["authorization"].split()[1].encode()
    assert (await api.post("/mcp", headers=bearer)).status_code == 401
    assert [file for file in pulse.home.root.rglob("*") if file.is_file() and token in file.read_bytes()] == []


async def test_a_damaged_list_of_devices_lets_in_only_the_apis_own_token(pulse, api):
    bearer = await paired(pulse, api)
    (pulse.home.root / "devices.json").write_text("{")
    assert (await api.get("/approvals", headers=bearer)).status_code == 503
    assert (await api.get("/approvals")).status_code == 200
    assert "devices.json is damaged" in (await api.get("/devices")).json()["error"]


async def test_a_command_that_pulse_ran_gets_no_code(pulse, monkeypatch):
    monkeypatch.setitem(os.environ, CHILD_MARKER, "1")
    with pytest.raises(BadInput, match="pair a device"):
        Devices(pulse).new_code()


@pytest.mark.parametrize(
    ("settings", "address"),
    [
        ({}, "http://127.0.0.1:8787/"),
        ({"hosts": ["pulse.example"]}, "https://pulse.example/"),
        ({"hosts": ["http://pulse.example:81/"]}, "http://pulse.example:81/"),
        ({"host": "0.0.0.0", "hosts": ["desk.example"]}, "http://desk.example:8787/"),
        ({"host": "0.0.0.0", "hosts": ["desk.example:9000"]}, "http://desk.example:9000/"),
        ({"host": "::", "hosts": ["[2001:db8::1]"]}, "http://[2001:db8::1]:8787/"),
    ],
)
def test_the_address_for_a_phone_follows_the_settings(settings, address):
    assert address_for_devices(Api(**settings)) == address


def scanned(output):
    """Each character is two squares, one above the other, and its ink is the light part."""
    lines = [line for line in output.splitlines() if "█" in line or "▀" in line]
    rows = [[255 * (each in ink) for each in line] for line in lines for ink in ("█▀", "█▄")]
    picture = Image.frombytes("L", (len(rows[0]), len(rows)), bytes(value for row in rows for value in row))
    return zxingcpp.read_barcode(picture.resize((picture.width * 4, picture.height * 4), Image.NEAREST)).text


def test_pairing_is_the_one_command_that_a_phone_needs(terminal):
    tunnel = "https://desk.example"
    assert "--yes" in terminal.run("devices", "pair", "--url", tunnel, code=2).stderr
    assert "api" not in terminal.home.joinpath("config.yaml").read_text().replace("api_key", "")
    shown = terminal.run("devices", "pair", "--url", tunnel, "--yes")
    assert scanned(shown.stdout).startswith(f"{tunnel}/#code=")
    assert yaml.safe_load(terminal.home.joinpath("config.yaml").read_text())["api"] == {
        "hosts": [tunnel],
        "enabled": True,
    }


def test_the_qr_code_in_the_terminal_pairs_a_device_that_can_then_be_revoked(terminal):
    terminal.configure(api={"hosts": ["pulse.example"]})
    serving = terminal.start("serve", "--port", 0)
    address = serving.stdout.readline().strip()
    link, _, code = scanned(terminal.run("devices", "pair", "--name", "Old phone").stdout).partition("#code=")
    assert link == "https://pulse.example/"
    assert "enabled" not in terminal.home.joinpath("config.yaml").read_text()
    token = httpx2.post(f"{address}pair", json={"code": code, "name": "Safari"}).json()["token"]
    assert [each["name"] for each in json.loads(terminal.run("devices", "--json").stdout)] == ["Old phone"]
    terminal.run("devices", "revoke", 1)
    assert httpx2.get(f"{address}devices", headers={"authorization": f"Bearer {token}"}).status_code == 401
    serving.terminate()
    assert token not in "".join(serving.communicate(timeout=30))
