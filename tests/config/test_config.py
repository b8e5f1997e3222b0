import re
from datetime import timedelta
from pathlib import Path

import pytest

from pulse_tui.config import config_file
from pulse_tui.config.config_file import ConfigFile
from pulse_tui.config.settings import Config
from pulse_tui.core.errors import BadInput
from pulse_tui.formats.yaml_file import Document

TEXT = "# mine\nnotifications:\n  desktop: off\n  quiet_hours: 22:00-07:00\napprovals: {cli: on}\nweather: {place: Å}\n"


def load(tmp_path, data):
    (path := tmp_path / "config.yaml").write_bytes(data if isinstance(data, bytes) else data.encode())
    return ConfigFile(path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_it_means_the_same_however_it_was_saved(tmp_path, encoding, line_end):
    config = load(tmp_path, TEXT.replace("\n", line_end).encode(encoding))()
    assert (config.notifications.desktop, config.notifications.quiet_hours) == (False, "22:00-07:00")
    assert (config.approvals.cli, config.weather.place) == (True, "Å")


def test_a_time_and_a_word_stay_text():
    assert Document.parse("at: 22:00\ncountry: no\n", "x").data == {"at": "22:00", "country": "no"}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("timezone: UTC\nbudget:\n  daily_usb: 3\n", r"line 3: unknown key 'budget.daily_usb'.*'daily_usd'"),
        ("timezone: Berlin\n", "line 1.*not a time zone.*Europe/Berlin"),
        ("models: {chat: olama/x}\n", "unknown provider 'olama'.*'ollama'"),
        ("patrols:\n  a.b: {cron: 0 0 31 2 *}\n", "line 2.*never comes"),
        ("patrols:\n  a.b: {every: 5s}\n", "minimum is 1 minute"),
        ("timezone: ${NOT_SET_ANYWHERE}\n", "NOT_SET_ANYWHERE is not set"),
        ("theme: a\ntheme: b\n", "already set on line 1"),
        ("budget: [\n", "line"),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, text, said):
    with pytest.raises(BadInput, match=said):
        load(tmp_path, text)


def test_a_running_pulse_keeps_the_last_good_version(tmp_path):
    file = load(tmp_path, "approvals: {expire_after: 1h}")
    file.path.write_text("aprovals: {}")
    assert file().approvals.expire_after == timedelta(hours=1)
    assert "aprovals" in str(file.problem)


def test_a_change_keeps_comments_and_a_bad_one_changes_nothing(tmp_path):
    file = load(tmp_path, TEXT)
    config_file.change(file.path, {("budget", "daily_usd"): "5"})
    with pytest.raises(BadInput):
        config_file.change(file.path, {("budget", "daily_usd"): "lots"})
    assert file().budget.daily_usd == 5
    assert file.path.read_text().startswith("# mine")


def test_the_example_is_valid_once_uncommented_and_names_every_section(tmp_path):
    example = (Path(__file__).parents[2] / "config.example.yaml").read_text()
    assert load(tmp_path, example)().model_fields_set == set()
    uncommented = re.sub(r"(?m)^# ", "", example.partition("\n\n")[2])
    assert load(tmp_path, uncommented)().model_fields_set == set(Config.model_fields)
