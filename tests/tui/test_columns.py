import pytest
from hypothesis import given
from hypothesis import strategies as st

from pulse_tui.tui.columns import GAP, fitted


@pytest.mark.parametrize(
    ("wanted", "room", "widths"),
    [
        ([9, 20, 30], 100, [9, 20, 30]),
        ([9, 30, 60], 58, [9, 15, 30]),
        ([9, 30, 13, 60], 50, [9, 12, 0, 25]),
        ([9, 0, 60], 31, [9, 0, 20]),
        ([9, 60], 10, [0, 10]),
    ],
)
def test_wide_columns_are_cut_first_and_the_text_always_stays(wanted, room, widths):
    assert fitted(wanted, room) == widths


@given(st.lists(st.integers(0, 300), max_size=9), st.integers(0, 200), st.sets(st.integers(0, 8)))
def test_a_row_never_overflows(wanted, room, uncut):
    widths = fitted(wanted, room, uncut)
    assert all(width in (0, wanted[at]) for at, width in enumerate(widths[:-1]) if at in uncut)
    assert sum(width + GAP for width in widths if width) - GAP <= room
    assert all(0 <= width <= most for width, most in zip(widths, wanted, strict=True))
