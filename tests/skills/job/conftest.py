import pytest

from tests.browser.chromium import confined
from tests.skills.job.boss import Boss
from tests.skills.job.samples import reader


@pytest.fixture
async def boss(lab, tmp_path):
    """The stand-in site, with the lab as a resident that uses it. `boss.set` changes the pack's settings for it."""
    with Boss() as site:
        usual = {"enabled": True, "url": site.url}
        site.set = lambda **settings: lab.configure(packs={"job": {"enough": 0, "boss": usual | settings}})
        site.set()
        lab.configure(browser=confined(tmp_path, light=True) | {"idle_after": "30d"})
        lab.model.script(reader, route="cheap")
        lab.pulse.presence.become_resident()
        await lab.call("job_want", roles=["后端"], places=["Shanghai"], salary="20k CNY/month")
        yield site
