from datetime import UTC, datetime

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from skills.calendar.formats.reading import read, stored
from skills.calendar.series import Series, by_uid
from skills.calendar.store import columns_of
from tests.skills.calendar.samples import calendar, event

seeded = settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
YEAR = datetime(2027, 1, 1, tzinfo=UTC), datetime(2027, 3, 1, tzinfo=UTC)
words = st.text(st.characters(exclude_categories=["Cs", "Cc"]), max_size=12)
times = st.tuples(
    st.sampled_from(["", ";VALUE=DATE", ";TZID=Asia/Tokyo", ";TZID=GMT+25", ";RANGE=THISANDFUTURE"]),
    st.sampled_from(["20270105", "20270112T100000", "20270119T100000Z", "10000101", "90001231T235959Z", "0"]),
).map(":".join)
rule_parts = st.sampled_from(
    ["COUNT=3", "COUNT=99999", "UNTIL=99991231", "INTERVAL=7", "BYDAY=5MO", "BYMONTHDAY=31", "BYSETPOS=9", "BYHOUR=25"]
)
lines = st.one_of(
    st.builds("{}{}".format, st.sampled_from(["DTEND", "EXDATE", "RDATE", "RECURRENCE-ID"]), times),
    st.builds(
        "RRULE:FREQ={};{}".format,
        st.sampled_from(["DAILY", "MONTHLY", "YEARLY"]),
        st.lists(rule_parts, max_size=2).map(";".join),
    ),
    st.sampled_from(["STATUS:CANCELLED", "DURATION:-P1D", "DURATION:P999999W", "SEQUENCE:1", "BEGIN:VALARM"]),
    words,
)
events = st.builds(lambda start, rest: event(f"DTSTART{start}", *rest), times, st.lists(lines, max_size=3))


@seeded
@given(st.lists(events, max_size=3))
def test_an_event_is_either_named_as_unreadable_or_can_be_stored_and_listed(given_events):
    reading = read(calendar(*given_events), "given.ics", UTC)
    assert len(reading.entries) + reading.skipped == len(given_events)
    for entries in by_uid(reading.entries).values():
        series = Series().revised(entries)
        assert Series(stored(columns_of(series)["ics"])).between(*YEAR, UTC) == series.between(*YEAR, UTC)
