from datetime import UTC, datetime

import pytest

from pulse_tui.timing.when.quoting import repeat_as_said, whole_time

NOW = datetime(2027, 3, 8, 9, tzinfo=UTC)


@pytest.mark.parametrize(
    ("quoted", "sentence", "whole"),
    [
        ("7pm", "Remind me tomorrow at 7pm to water the ferns", "tomorrow at 7pm"),
        ("at 7pm", "Ping me at 7pm on Friday about the rent", "at 7pm on Friday"),
        ("7:30", "Every weekday at 7:30, remind me to pack", "Every weekday at 7:30"),
        ("晚上八点", "后天晚上八点提醒我交电费", "后天晚上八点"),
        ("5pm", "Remind me at 5pm to buy milk", "5pm"),
        ("5pm", "Remind me at 5pm tomorrow's homework is due", "5pm"),
        ("5pm", "Remind me at 5pm. Friday is the deadline", "5pm"),
        ("今晚八点", "今晚八点提醒我明天开会", "今晚八点"),
        ("8pm", "At 8pm today and at 8pm tomorrow", "8pm"),
        ("2pm", "An hour before my 3pm meeting tomorrow", "2pm"),
        ("6pm", "Remind me at 8 tomorrow and at 6pm to lock up", "6pm"),
        ("9am", "Remind me at 9am to 10 push-ups", "9am"),
        ("9am", "Remind me at 9am on the sun cream", "9am"),
        ("at 8", "Remind me at 8 night shift starts", "at 8"),
        ("in 20 minutes", "Remind me in 20 minutes a second time", "in 20 minutes"),
        ("明天下午三点", "明天下午三点十号楼开会", "明天下午三点"),
        ("八点", "明天晚上八点提醒我倒垃圾", "明天晚上八点"),
        ("", "Remind me tomorrow", ""),
    ],
)
def test_a_quoted_time_gets_back_the_words_beside_it(quoted, sentence, whole):
    assert whole_time(quoted, sentence, NOW, UTC) == whole


@pytest.mark.parametrize(
    ("reworded", "sentence", "meant"),
    [
        ("Every Monday at 7:30 AM", "Every weekday at 7:30, remind me to pack", "Every weekday at 7:30"),
        ("every day at 18:00", "Remind me each Friday at 6pm to buy 2 loaves", "each Friday at 6pm"),
        ("every Monday at 8", "Every Monday and every Thursday at 8, the bins", "every Monday at 8"),
        ("every Thursday at 8", "Every Monday and Thursday at 8, the bins", "every Thursday at 8"),
        ("every Monday at 8", "Every Monday at 9 I have a call, so remind me an hour before", "every Monday at 8"),
        ("every day at 8 until Friday", "Every day at 8, but stop on Friday", "every day at 8 until Friday"),
        ("tomorrow at 8", "I run every day at 8. Remind me of it tomorrow", "tomorrow at 8"),
    ],
)
def test_a_reworded_repeat_is_taken_as_the_person_said_it(reworded, sentence, meant):
    assert repeat_as_said(reworded, sentence, NOW, UTC) == meant
