from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from pulse_tui.sdk import BadInput
from pulse_tui.sdk.testing import Say
from pulse_tui.tools.calculating import arithmetic, dates, units
from tests.support.chat import ask
from tests.support.documents import workbook

NOW = datetime(2027, 3, 8, 9, tzinfo=ZoneInfo("Europe/Berlin"))


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("17 times 3", "51"),
        ("0.1 + 0.2", "0.3"),
        ("$1,249.50 × 2 =", "2499"),
        ("12,5 + 1.000,25", "1012.75"),
        ("15% of 240", "36"),
        ("200 + 10%", "220"),
        ("17 % 5", "2"),
        ("2^100", "1267650600228229401496703205376"),
        ("10 / 3", "3.33333333333333"),
        ("round(2.675, 2)", "2.68"),
        ("sum([1,200,3])", "204"),
        ("sqrt(1,764)", "42"),
        ("sin(pi)", "0"),
        ("3x4", "12"),
    ],
)
def test_arithmetic_is_exact(expression, value):
    assert arithmetic.calculate(expression)[1] == value


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("1/0", "divides by zero"),
        ("9^9^9^9", "too large"),
        ("sqrt(-1)", "cannot be worked out"),
        ("'a' * 9", "cannot be worked out"),
        ("open('x').read()", "cannot be worked out"),
        ("2027-03-08 + 4", "cannot be worked out"),
        ("", "cannot be worked out"),
    ],
)
def test_what_is_no_sum_is_refused(expression, cause):
    with pytest.raises(BadInput, match=cause):
        arithmetic.calculate(expression)


@pytest.mark.parametrize(
    ("quantity", "to", "value"),
    [
        ("350 °F", "C", "176.66667 C."),
        ("-40 degrees Celsius", "Fahrenheit", "-40 Fahrenheit."),
        ("5'11\"", "cm", "180.34 cm."),
        ("900 square feet", "m2", "83.612736 m2."),
        ("1 1/2 cups", "ml", "354.88235 ml. That is with the US cup."),
        ("40 mpg", "l/100km", "5.8803646 l/100km. That is with the US gallon."),
        ("3斤", "公斤", "1.5 公斤."),
    ],
)
def test_units_are_converted(quantity, to, value):
    assert units.convert(quantity, to) == f"{quantity} is {value}"


@pytest.mark.parametrize(("quantity", "to", "cause"), [("5 kg", "km", "different things"), ("5 USD", "EUR", "Money")])
def test_what_cannot_be_converted_is_refused(quantity, to, cause):
    with pytest.raises(BadInput, match=cause):
        units.convert(quantity, to)


@pytest.mark.parametrize(
    ("start", "length", "end"),
    [
        ("today", "90 days", "Sunday 6 June 2027."),
        ("2027-01-31", "1 month", "Sunday 28 February 2027."),
        ("20 June 2027", "-6 weeks", "Sunday 9 May 2027."),
        ("2027-03-06", "5 working days", "Friday 12 March 2027."),
        ("2027-03-28T01:30", "1 hour", "Sunday 28 March 2027, 03:30."),
        ("2030-02-14", "", "Thursday 14 February 2030."),
    ],
)
def test_a_length_of_time_is_counted_from_a_date(start, length, end):
    assert f" is {end}" in dates.shifted(dates.moment_of(start, NOW), length)


def test_days_are_counted_across_a_change_of_the_clocks():
    sentence = dates.between(dates.moment_of("today", NOW), dates.moment_of("25 December", NOW))
    assert "is 292 days. That is 41 weeks and 5 days, or 9 months, 17 days." in sentence


def test_a_date_that_can_be_read_two_ways_is_refused():
    with pytest.raises(BadInput, match="day or its month first"):
        dates.moment_of("03/04/2027", NOW)


def test_a_length_that_is_half_understood_is_refused():
    with pytest.raises(BadInput, match="not a length of time"):
        dates.shifted(NOW, "1.5 days")


async def test_a_model_converts_units_without_approval(lab, pulse):
    lab.model.script(Say.call("calculate_units", quantity="5 miles", to="km"), "About 8 km.")
    assert (await ask(pulse, "How far is 5 miles in km?")).receipts[0].receipt == "5 miles is 8.04672 km."


async def test_an_attached_spreadsheet_is_added_up_without_approval(lab, pulse, tmp_path):
    (tmp_path / "trip.xlsx").write_bytes(workbook(Trip=[["Item", "Cost"], ["Tram", 1.234], ["Tea", 0.1]]))
    lab.model.script(Say.call("calculate_table", path="attached/trip.xlsx", sql="SELECT sum(cost) AS s FROM t"), "1.33")
    (receipt,) = (await ask(pulse, f"Look at @{tmp_path}/trip.xlsx")).receipts
    assert "calculate_table" in [tool["function"]["name"] for tool in lab.model.sent()[0]["tools"]]
    assert (receipt.result, receipt.source) == ([{"s": 1.334}], "trip.xlsx")
    assert "guess" not in receipt.receipt


def test_the_command_line_says_what_was_left_out_of_a_sum(terminal, tmp_path):
    (tmp_path / "costs.csv").write_text("Item;Cost\nTea;1,10 €\nJam;2,20 €\nTotal;3,30 €\n", "cp1252")
    done = terminal.run("calculate", "table", str(tmp_path / "costs.csv"), "--sql", "SELECT sum(cost) FROM t")
    assert done.stdout.split()[-1] == "3.3"
    assert "Left out, being totals of other rows: 'Total 3,30 €'" in done.stderr


def test_the_command_line_prints_an_answer_that_is_its_own_receipt(terminal):
    done = terminal.run("calculate", "days-between", "2027-03-01", "2027-03-11")
    assert "is 10 days" in done.stdout
