import json

import pytest

from pulse_tui.importers.importer import Importer
from pulse_tui.memory.facts import Draft


@pytest.fixture
def memory(pulse):
    return pulse.memory


@pytest.fixture
def tell(memory):
    return lambda text, **more: memory.remember(Draft(text, "a test", **more), confirmed=True)


@pytest.fixture
def find(memory):
    async def texts(query, **options):
        return [hit.text for hit in (await memory.search.find(query, 10, **options)).hits]

    return texts


@pytest.fixture
def load(pulse, tmp_path):
    """Write records as JSON Lines, and import them."""

    async def imported(*records, name="turns.jsonl"):
        (tmp_path / name).write_text("".join(json.dumps(each) + "\n" for each in records))
        return await Importer(pulse.db, pulse.secrets.redactor(), pulse.config().zone).read([tmp_path / name])

    return imported


@pytest.fixture
def diary(pulse):
    return pulse.diary


@pytest.fixture
def forgetting(pulse):
    return pulse.forgetting
