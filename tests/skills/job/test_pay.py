import pytest
from hypothesis import given
from hypothesis import strategies as st

from pulse_tui.sdk import BadInput
from skills.job.formats.pay import Pay, read_floor, read_pay
from tests.skills.job.samples import seeded

PIECES = [*"0159 ,.-~/·Kk万千元天月年薪x$€+\ue032", "000", "14薪", "EUR", "per ", "year", "以上"]


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("15-25K", "15,000-25,000 CNY/month"),
        ("12-18K·14薪", "12,000-18,000 CNY/month x14"),
        ("１５～２５Ｋ×13", "15,000-25,000 CNY/month x13"),
        ("240-260元/天", "240-260 CNY/day"),
        ("1.5-2万", "15,000-20,000 CNY/month"),
        ("8000-12K", "8,000-12,000 CNY/month"),
        ("年薪30-50W", "300,000-500,000 CNY/year"),
        ("30万日元/月", "300,000 JPY/month"),
        ("22,50 €/hour", "22.50 EUR/hour"),
        ("€5.833,33 per month", "5,833.33 EUR/month"),
        ("C$90k – C$1.2M a year", "90,000-1,200,000 CAD/year"),
        ("₹12,00,000 p.a.", "1,200,000 INR/year"),
    ],
)
def test_a_salary_is_read_as_it_is_meant(text, meant):
    assert str(read_pay(text, "CNY", "month")) == meant


@pytest.mark.parametrize(
    "text",
    [
        "面议",
        "-元/天",
        "1\ue032-25K",
        "0-0K",
        "",
        "20K以上",
        "20K+",
        "from 20K",
        "1.250万",
        "$2,000 bi-weekly",
        "9" * 400,
    ],
)
def test_an_unreadable_or_open_ended_salary_is_unknown_and_never_zero(text):
    assert read_pay(text, "CNY", "month") is None


def test_a_floor_needs_its_currency_and_period():
    spellings = ("70k EUR/year", "€70.000 per year", "70 000 eur p.a.", "EUR 70,000 a year", "€70K/yr")
    assert {str(read_floor(each)) for each in spellings} == {"70,000 EUR/year"}
    for vague in ("70k", "70k EUR", "70k a year", "60-70k EUR/year", "70k min a year"):
        with pytest.raises(BadInput):
            read_floor(vague)


@seeded
@given(
    st.lists(st.integers(1, 10**10), min_size=2, max_size=2).map(sorted),
    st.sampled_from(["USD", "EUR", "CNY", "PLN"]),
    st.sampled_from(["hour", "day", "week", "month", "year"]),
    st.integers(12, 24),
)
def test_a_stored_salary_reads_back_the_same(cents, currency, period, payments):
    pay = Pay(cents[0] / 100, cents[1] / 100, currency, period, payments)
    assert read_pay(str(pay)) == pay


@seeded
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join) | st.text())
def test_any_text_is_unknown_or_a_sum_above_zero(text):
    pay = read_pay(text, "CNY", "month")
    assert pay is None or (0 <= pay.low <= pay.high and pay.most_a_year > 0 and "\ue032" not in text)
