import subprocess
import sys
from pathlib import Path


def test_loading_the_packs_loads_none_of_their_libraries():
    code = "import sys, skills.calendar, skills.mail; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=Path(__file__).parents[3], text=True).split()
    assert not {"icalendar", "recurring_ical_events", "imapclient", "smtplib", "lxml"} & {*loaded}
