from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from pulse_tui.core.errors import BadInput
from pulse_tui.core.when import parse_when

BERLIN = ZoneInfo("Europe/Berlin")
NOW = datetime(2027, 1, 8, 14, tzinfo=BERLIN)


def table(name):
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return [line.split(" | ") for line in lines if " | " in line]


def written(moment):
    return f"{moment.astimezone(BERLIN):%Y-%m-%d %H:%M:%S}".removeprefix("2027-").removesuffix(":00")


@pytest.mark.parametrize(("words", "meant"), [row for row in table("times.txt") if row[1] != "refused"])
def test_words_name_a_time_in_the_persons_zone(words, meant):
    assert written(parse_when(words, NOW, BERLIN)) == meant


@pytest.mark.parametrize("words", ["", *(row[0] for row in table("times.txt") if row[1] == "refused")])
def test_an_unclear_time_is_refused_with_what_to_write(words):
    with pytest.raises(BadInput) as refusal:
        parse_when(words, NOW, BERLIN)
    assert refusal.value.hint
