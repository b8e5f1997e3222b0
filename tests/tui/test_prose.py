import threading

from pulse_tui.sdk.testing import Say
from pulse_tui.tui.prose import ProseView
from tests.support.screen import dashboard

REPLY = """# Plan

Use <b>tags</b> &#x202e; and `code`, see [the guide][1] or [this](https://example.org/a).

1. First, with a line that is long enough to need a second row in a pane that is as narrow as this one is

2. 第二

| Day | Does |
|---|---|
| Mon | Rest |

```python
print("hi")

print("bye")
```

[1]: https://example.org/guide

The end."""


def drawn(screen):
    reply = screen.app.query_one(ProseView)
    return [line.text for line in reply.render_lines(reply.size.region)]


async def test_a_reply_hides_nothing_and_looks_the_same_streamed_as_stored(lab, pulse):
    lab.model.script(Say(REPLY, hold=(hold := threading.Event()), pace=0.12))
    async with dashboard(pulse, (80, 50)) as screen:
        await screen.say("Plan")
        await screen.shows("The end.")
        streamed = drawn(screen)
        hold.set()
        await screen.shows("checked")
        assert drawn(screen) == streamed
        for words in ("<b>tags</b> &#x202e;", "https://example.org/a", "https://example.org/guide", "2 第二", "Rest"):
            assert words in screen.text


async def test_dragging_selects_a_replys_words(lab, pulse):
    lab.model.script("你好 **bold** world\n\nSecond")
    async with dashboard(pulse) as screen:
        await screen.say("Hello")
        await screen.shows("checked")
        await screen.pilot.mouse_down(ProseView, (5, 0))
        await screen.pilot.hover(ProseView, (2, 2))
        await screen.pilot.mouse_up(ProseView, (2, 2))
        assert screen.app.screen.get_selected_text() == "bold world\n\nSec"
