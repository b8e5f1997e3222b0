"""What arrives by itself, and what the person is told about it."""

import base64
import json
import os

import pytest

from skills.money.bills import amount_due
from tests.skills.money.samples import as_xlsx, imported, listed, mail, table


def monthly(payee, *amounts, day=3):
    """Up to March 2027."""
    months = ["2026-10", "2026-11", "2026-12", "2027-01", "2027-02", "2027-03"][-len(amounts) :]
    return [f"{month}-{day:02},{payee},-{amount}" for month, amount in zip(months, amounts, strict=True)]


async def reasons(lab):
    return [row["reason"] for row in (await lab.call("money_findings")).result]


async def test_a_budget_warns_once_a_month(lab):
    await imported(lab, table("2027-03-01,Corner Cafe,-60.00", "2027-03-01,Sushi Ya,-9000,JPY", "2027-03-01,Taxi,-90"))
    await lab.call("money_budget", category="food", amount="100")
    assert await lab.notifications() == []
    await imported(lab, table("2027-03-02,Corner Supermarket,-45.50"))
    await imported(lab, table("2027-03-03,Corner Supermarket,-5.00"))
    await lab.run_patrol("money.watch")
    assert await lab.notifications() == ["Over budget. Food: 105.50 EUR of 100.00 EUR in March, 5.50 EUR over."]
    lab.clock.advance("30d")
    await imported(lab, table("2027-04-02,Corner Supermarket,-101.00"))
    assert "in April" in (await lab.notifications())[1]


@pytest.mark.parametrize(
    ("written", "budget"),
    [("1.200", "1200.00"), ("1.200 EUR", "1200.00"), ("1.200€", "1200.00"), ("12,50", "12.50"), ("1.250 KWD", "1.250")],
)
async def test_a_budget_is_read_with_its_thousands(lab, written, budget):
    await lab.call("money_budget", category="food", amount=written)
    assert (await lab.call("money_budgets")).result[0]["budget"] == budget


async def test_subscriptions_and_their_price_rises_are_found(lab):
    steady = monthly("Reelhouse", "10.99", "10.99", "10.99", "12.99")
    varying = monthly("Northlight", "71.40", "64.15", "58.90", "66.20")
    lapsed = monthly("Old Paper", "5.00", "5.00", "5.00", "5.00", "5.00")[:3]
    await imported(lab, table(*steady, *varying, *lapsed))
    found = await lab.call("money_subscriptions")
    assert [(row["payee"], row["next"]) for row in found.result] == [("Reelhouse", "2027-04-03")]
    assert found.summary == "They come to 155.88 EUR a year."
    rise = "Reelhouse rose from 10.99 EUR to 12.99 EUR on 3 Mar, which is 24.00 EUR more a year."
    assert (await reasons(lab))[0] == rise
    await lab.run_patrol("money.watch")
    assert [rise in text for text in await lab.notifications()] == [True]


async def test_a_membership_is_told_from_a_shops_other_charges(lab):
    by_chance = [f"{day},Bazaar,-25.00" for day in ("2027-01-01", "2027-01-28", "2027-02-24")]
    await imported(lab, table(*monthly("Bazaar", "8.99", "8.99", "8.99"), *by_chance, "2027-02-11,Bazaar,-41.00"))
    assert [row["amount"] for row in (await lab.call("money_subscriptions")).result] == ["8.99"]


async def test_a_double_charge_stands_until_it_is_refunded(lab):
    await imported(lab, table(*["2027-03-02,Corner Cafe,-3.50"] * 2, *["2027-03-02,Alder Hardware,-84.50"] * 2))
    assert await reasons(lab) == ["Alder Hardware charged 84.50 EUR twice, on 2 Mar."]
    await imported(lab, table("2027-03-05,Refund Alder Hardware,84.50"))
    assert await reasons(lab) == []


async def test_unusual_spending_has_its_reason_and_stays_dismissed(lab):
    usual = [f"2027-02-{day:02},Corner Supermarket,-{30 + day}.00" for day in (1, 5, 12, 16, 25)]
    await imported(lab, table(*usual, "2027-03-02,Corner Supermarket,-310.00"))
    assert await reasons(lab) == ["310.00 EUR went to Corner Supermarket on 2 Mar, where you usually pay 42.00 EUR."]
    await lab.call("money_dismiss", id=1)
    await imported(lab, table("2027-03-05,Taxi,-9.00"))
    assert await reasons(lab) == []


async def test_the_weekly_report_comes_with_charts_only_when_there_is_news(lab):
    await imported(
        lab, table("2027-03-02,Taxi,-5.00", "2027-03-08,Corner Supermarket,-40.00", "2027-03-09,Taxi,-10.00")
    )
    await lab.pass_time()
    await lab.pass_time("154h")
    (report,) = await lab.notifications()
    assert "Spent 50.00 EUR in 2 transactions, against 5.00 EUR in the 7 days before." in report
    assert "████████████ 40.00 groceries\n███          10.00 transport" in report
    await lab.pass_time("7d")
    assert len(await lab.notifications()) == 1


async def test_a_watched_folder_is_read_once_and_asks_what_is_unclear(lab, tmp_path):
    def save(name, text):
        (tmp_path / name).write_text(text)
        os.utime(tmp_path / name, (1, 1))

    save("first.csv", table("2027-03-01,Bakery,-2.00"))
    await lab.call("money_watch", folder=tmp_path)
    save("second.csv", table("2027-03-02,Taxi,-9.00"))
    save("unclear.csv", "Day,Payee,Amount\n03/02/2027,Gym,-20.00")
    for _ in range(2):
        await lab.run_patrol("money.watch")
    assert await listed(lab, "payee") == ["Bakery", "Taxi"]
    (told,) = await lab.notifications()
    assert "second.csv: Imported 1 transaction" in told
    assert "unclear.csv was not imported. Does the day or the month come first" in told


async def deliver(lab, data):
    (lab.home / "workspace/m.eml").write_bytes(data)
    await lab.call("mail_import", file=lab.home / "workspace/m.eml")
    await lab.run_patrol("money.watch")


async def test_an_attachment_is_imported_unasked_only_from_a_named_sender(lab):
    lab.configure(packs={"money": {"statements_from": "bank.example"}})
    lab.model.script({"messages": [{"id": id, "category": "other"} for id in (1, 2)]}, route="cheap")
    workbook = as_xlsx([["Date", "Payee", "Amount"], ["2027-03-02", "Taxi", -9.1]])
    await deliver(lab, mail("Statement", "Attached.", "x@elsewhere.example", {"s.xlsx": workbook}))
    await deliver(lab, mail("Statement", "Here.", "x@bank.example", {"s.csv": table("2027-03-01,Bakery,-2").encode()}))
    assert await listed(lab) == ["2027-03-01 Bakery -2.00"]
    await lab.call("money_import_mail", message=1)
    assert (await listed(lab))[1] == "2027-03-02 Taxi -9.10"


@pytest.mark.parametrize("has_model", [True, False])
async def test_a_bill_from_mail_is_ticked_off_when_it_is_paid(lab, has_model):
    lab.model.script({"messages": [{"id": 1, "category": "bill"}]}, route="cheap")
    if not has_model:
        lab.configure(providers={}, models={})
    await deliver(lab, mail("Your bill", "Your previous bill was €70.00. The amount due is €84.20."))
    await imported(lab, table("2027-03-02,Harbour Water,-70.00", "2027-03-02,Corner Supermarket,-84.20"))
    assert [row["paid"] for row in (await lab.call("money_bills")).result] == [False]
    await imported(lab, table("2027-03-05,DD HARBOURWATER 123,-84.20"))
    assert [(row["amount"], row["transaction"]) for row in (await lab.call("money_bills")).result] == [("84.20", 3)]
    assert "Bill paid: Your bill, 84.20 EUR" in (await lab.notifications())[-1]
    assert await lab.pulse.db.value("SELECT done FROM mail_messages") == 1


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Netto 1.000,00 €\nMwSt 190,00 €\nRechnungsbetrag: 1.190,00 €", (11_900_000, "EUR")),
        ("Minimum payment due: $25.00\nNew balance: $1,310.55", (13_105_500, None)),
        ("本期应缴 128.50元", (1_285_000, "CNY")),
        ("Plans from £5 or £9", (None, None)),
    ],
)
def test_the_amount_of_a_bill_is_read_without_a_model(text, wanted):
    assert amount_due(text) == wanted


async def test_simplefin_is_claimed_once_and_then_read(lab, site):
    def serve(*transactions, errors=()):
        account = {"id": "a1", "name": "Everyday", "currency": "USD", "transactions": transactions}
        site.pages["/sf/accounts"] = json.dumps({"errlist": errors, "accounts": [account]})

    bakery = {"id": "1", "posted": 1803902400, "amount": "-2.10", "description": "Bakery"}
    site.pages["/claim/1"] = site.url.replace("//", "//ann:hunter2@") + "/sf"
    serve(bakery, {"id": "2", "posted": 0, "amount": "-5", "description": "Held", "pending": True})
    connected = await lab.call("money_connect", token=base64.b64encode(f"{site.url}/claim/1".encode()).decode())
    assert connected.status == "done", connected.summary
    serve(bakery, bakery | {"id": "3"}, errors=[{"code": "con.auth", "msg": "Log in again"}])
    await lab.run_patrol("money.bank")
    assert await listed(lab, "date", "amount", "currency") == ["2027-03-01 -2.10 USD"] * 2
    assert await lab.notifications() == ["SimpleFIN says: Log in again"]
    assert site.requests[-1].headers["authorization"] == "Basic " + base64.b64encode(b"ann:hunter2").decode()
    for _ in range(22):
        await lab.call("money_sync")
    assert "24 requests a day" in (await lab.call("money_sync")).summary
    assert "hunter2" not in str(await lab.pulse.db.all("SELECT * FROM actions"))
