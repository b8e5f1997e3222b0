import asyncio

import httpx2
import pytest

from pulse_tui.config.settings import Api
from pulse_tui.web.app import serve
from pulse_tui.web.tokens import token_for
from tests.support.resident import in_background


@pytest.fixture
async def api(pulse):
    port = asyncio.Future()
    async with in_background(serve(pulse, Api(port=0), port.set_result)):
        bearer = {"authorization": f"Bearer {token_for(pulse.secrets, 'api')}"}
        async with httpx2.AsyncClient(base_url=f"http://127.0.0.1:{await port}", headers=bearer, timeout=40) as client:
            yield client
