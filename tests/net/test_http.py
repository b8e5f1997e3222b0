import pytest

from pulse_tui.net.http import HttpError
from pulse_tui.net.webdav import find_principal
from tests.support.site import Site

NAMES_NOBODY = (207, {}, '<multistatus xmlns="DAV:"/>')
NAMES_ANN = (
    207,
    {},
    '<multistatus xmlns="DAV:"><response><href>/</href><propstat><status>HTTP/1.1 200 OK</status><prop>'
    "<current-user-principal><href>/ann/</href></current-user-principal></prop></propstat></response></multistatus>",
)


@pytest.fixture
def server():
    with Site() as site:
        yield site


@pytest.mark.parametrize(
    ("status", "advice"),
    [(404, "Check the address."), (401, "If it needs a key or a login, check that."), (503, "Try again later.")],
)
async def test_a_refusal_says_what_to_do_next(pulse, server, status, advice):
    server.pages["/"] = (status, {}, "")
    with pytest.raises(HttpError) as caught:
        await pulse.http.get(server.url)
    assert caught.value.hint == advice


async def test_a_front_page_leads_to_the_principal_through_the_well_known_address(pulse, server):
    server.pages |= {"/home": "Welcome", "/.well-known/caldav": NAMES_ANN}
    assert await find_principal(pulse.http.request, f"{server.url}/home", "caldav") == f"{server.url}/ann/"


async def test_a_dav_address_that_names_no_principal_needs_no_well_known_address(pulse, server):
    server.pages["/ann/"] = NAMES_NOBODY
    assert await find_principal(pulse.http.request, f"{server.url}/ann/", "caldav") == f"{server.url}/ann/"


async def test_an_address_that_leads_to_no_dav_server_is_named_in_the_error(pulse, server):
    with pytest.raises(HttpError, match="/wrong answered 404"):
        await find_principal(pulse.http.request, f"{server.url}/wrong", "caldav")
