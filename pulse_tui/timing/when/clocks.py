"""Which time of day '7:30 in the evening' is."""

from __future__ import annotations

from datetime import timedelta

from pulse_tui.timing.when.phrase import TimeOfDay, Unclear

_USUAL_HOUR = {
    "early morning": 8,
    "morning": 9,
    "noon": 12,
    "afternoon": 15,
    "end of day": 17,
    "evening": 18,
    "night": 20,
    "midnight": 24,
}
# Hours from the day's start. A night runs on into the next day.
_HOURS = {
    "small hours": range(7),
    "early morning": range(12),
    "morning": range(12),
    "noon": range(11, 15),
    "afternoon": range(12, 22),
    "end of day": range(15, 24),
    "evening": range(16, 28),
    "night": range(17, 30),
    "midnight": range(24, 25),
}


def since_midnight(said: TimeOfDay) -> timedelta:
    """More than a day for the small hours of a night."""
    if said.hour is None:
        if said.part not in _USUAL_HOUR:
            raise Unclear("names no hour")
        return timedelta(hours=_USUAL_HOUR[said.part])
    is_past_the_day = (said.hour, said.minute) > (24, 0)
    if (
        is_past_the_day
        or max(said.minute, said.second, said.minutes_before) > 59
        or (said.half == "a" and said.hour > 12)
    ):
        raise Unclear("holds a time that no day has")
    return timedelta(hours=_hour(said, said.hour), minutes=said.minute - said.minutes_before, seconds=said.second)


def could_be_evening(said: TimeOfDay) -> bool:
    """As 'at 8' could, though it is taken for the morning."""
    return said.form == "hour" and not said.half and not said.part and said.hour in range(7, 12)


def _hour(said: TimeOfDay, hour: int) -> int:
    if said.half:
        hour = hour % 12 + (12 if said.half == "p" else 0)
    if said.part:
        is_settled = bool(said.half) or hour > 12 or hour == 0
        readings = (hour, hour + 24) if is_settled else (hour % 12, hour % 12 + 12, hour % 12 + 24)
        fitting = [each for each in readings if each in _HOURS[said.part]]
        if not fitting or (said.part.endswith("morning") and hour == 12):
            raise Unclear("has an hour that does not fit its part of the day", "Write it like 7:30am or 19:30.")
        return fitting[0]
    # Few mean 3 in the night by 'at 3', and many mean the morning by '6:30'.
    doubtful = {"hour": range(1, 7), "hour and minute": range(1, 6), "24-hour": range(0)}[said.form]
    if not said.half and hour in doubtful:
        raise either_half(said)
    return hour


def either_half(said: TimeOfDay) -> Unclear:
    minutes = (said.hour or 0) * 60 + said.minute - said.minutes_before
    clock = f"{minutes // 60 or 12}:{minutes % 60:02}".removesuffix(":00")
    later = "afternoon" if minutes < 6 * 60 else "evening"
    return Unclear(f"could be morning or {later}", f"Write {clock}am or {clock}pm.")
