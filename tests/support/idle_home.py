"""A home in which every bundled patrol is switched on, and nothing happens."""

import os
from collections import Counter
from contextlib import asynccontextmanager
from unittest import mock

from starlette.staticfiles import StaticFiles

from pulse_tui.config import config_file
from pulse_tui.demo.samples import PackSamples, write_sessions, write_weather
from pulse_tui.net.listening import listening
from pulse_tui.sdk.testing import open_lab
from tests.skills.job.samples import reader

REPORTS = ("calendar.briefing", "calendar.review", "money.weekly")
"""They are no polls: they tell the person something each time. They stay off."""
_TRAVEL_SERVICES = ("towns", "forecast", "past_weather", "guide", "map", "walking")


@asynccontextmanager
async def idle_home():
    """The lab and its polls' names. Each pack has its sample data, and every service is a file on loopback."""
    async with open_lab(with_model=False) as lab:
        pulse, samples = lab.pulse, lab.home / "workspace/samples"
        async with listening(StaticFiles(directory=samples, check_dir=False), "127.0.0.1", 0) as port:
            site = f"http://127.0.0.1:{port}"
            await pulse.db.maintain("PRAGMA synchronous = OFF")
            write_weather(samples, lab.clock.now())
            lab.configure(
                weather={"geocoding_url": f"{site}/towns.json", "forecast_url": f"{site}/forecast.json"},
                packs={
                    "job": {"greenhouse": ["sample"], "apis": {"greenhouse": f"{site}/job"}},
                    "travel": {"services": {name: f"{site}/travel/{name}.json" for name in _TRAVEL_SERVICES}},
                },
            )
            skills, _ = await pulse.packs.load_all()
            for skill in skills:
                for fill in skill.pack.samples:
                    await fill(PackSamples(pulse, skill, samples, site))
            await _judge_the_postings(lab)
            await pulse.declare_patrols(dormant_too=True)
            polls = [each.name for each in await pulse.patrols.all() if each.is_declared and each.name not in REPORTS]
            for name in polls:
                await pulse.patrols.switch(name, True)
            write_sessions(samples / "agents/projects", lab.clock.now())
            # Or the transcripts of whoever runs this would be imported.
            with mock.patch.dict(os.environ, dict.fromkeys(("CLAUDE_CONFIG_DIR", "CODEX_HOME"), f"{samples}/agents")):
                yield lab, polls


async def _judge_the_postings(lab):
    """Until a model has judged them, they are work that is left to do."""
    lab.model.script(reader, route="cheap")
    file = lab.pulse.home.config
    without_model = file.read_text()
    config_file.change(file, {(section,): value for section, value in lab.model.config.items()})
    await lab.call("job_scan")
    file.write_text(without_model)


async def rows_by_table(db):
    tables = await db.column("SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'table'")
    return Counter({table: await db.value(f"SELECT count(*) FROM {table}") for table in tables})
