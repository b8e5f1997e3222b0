"""Real hledger and beancount accept the exports, and come to the same totals."""

import csv
import io
import json
import subprocess
from decimal import Decimal

import pytest

from tests.skills.money.samples import ALIPAY, as_csv, imported, listed, totals
from tests.support.needs import program

PAYEES = ['=HYPERLINK("x")', "(Old) Mill; Cafe | Bar", 'Say "hi" \\', "00123", "Two\nlines  2027-01-01"]


@pytest.fixture
async def ledger(lab):
    rows = [("2027-03-01", payee, "-1.25", "KWD") for payee in PAYEES]
    rows += [("2027-03-02", "Sushi Ya", "-1234", "JPY"), ("2027-03-02", "Taxi", "-1.234", "KWD")]
    rows += [("2027-03-03", "Transfer to savings", "-50", "EUR"), ("2027-03-03", "Salary", "900", "EUR")]
    await imported(lab, as_csv([("Date", "Payee", "Amount", "Currency"), *rows]), account="Joint; a:b  c")
    await imported(lab, "Day,Text,Amount\n2027-03-04,Corner Cafe,-3.50")
    await imported(lab, ALIPAY)
    await lab.call("money_categorise", payee="小面馆", category="午饭")
    return lab


async def exported(lab, name):
    file = lab.home / "workspace" / name
    assert (await lab.call("money_export", file=file)).status == "done"
    return file


def run(name, *arguments):
    command = [program(name), *arguments]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", env={"LANG": "C.UTF-8", "PATH": "/usr/bin"})
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


async def test_hledger_gives_the_same_totals(ledger):
    file = await exported(ledger, "money.journal")
    run("hledger", "-f", file, "check", "ordereddates")
    found = {}
    for account, _, _, amounts in json.loads(run("hledger", "-f", file, "balance", "expenses", "-O", "json"))[0]:
        for amount in amounts:
            quantity = Decimal(amount["aquantity"]["decimalMantissa"]).scaleb(-amount["aquantity"]["decimalPlaces"])
            found[account.removeprefix("expenses:"), amount["acommodity"] or None] = quantity
    assert found == await totals(ledger)
    assert found["transport", "KWD"] == Decimal("1.234")
    assert "(Old) Mill, Cafe / Bar" in run("hledger", "-f", file, "payees").splitlines()


async def test_beancount_gives_the_same_totals(ledger):
    file = await exported(ledger, "money.beancount")
    run("bean-check", file)
    query = "SELECT currency, sum(number) * 1000 WHERE account ~ 'Expenses' GROUP BY 1"  # it shows two decimals
    _, *rows = csv.reader(io.StringIO(run("bean-query", "-f", "csv", file, query)))
    wanted = {}
    for (_, currency), amount in (await totals(ledger)).items():
        wanted[currency or "XXX"] = wanted.get(currency or "XXX", 0) + amount
    assert {currency.strip(): Decimal(amount) / 1000 for currency, amount in rows} == wanted


async def test_text_stays_text_in_csv_and_reads_back_as_nothing_new(ledger):
    before = await listed(ledger)
    file = await exported(ledger, "money.csv")
    rows = list(csv.DictReader(io.StringIO(file.read_text("utf-8-sig"))))
    assert (rows[0]["payee"], rows[3]["payee"], rows[0]["amount"]) == ('\'=HYPERLINK("x")', "'00123", "-1.250")
    assert (await ledger.call("money_import", file=file)).result["added"] == 0
    assert await listed(ledger) == before
