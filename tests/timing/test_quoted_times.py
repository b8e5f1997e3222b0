from datetime import UTC, datetime

import pytest

from pulse_tui.timing.when.quoting import whole_time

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
