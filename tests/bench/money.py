"""Importing 10,000 and 100,000 made-up transactions, a month's report after each, and a week with nothing new.

python -m tests.bench.money [ROWS]

Times are CPU seconds of the whole command. For an import, those of a command that does nothing are taken off.
"""

import asyncio
import csv
import os
import random
import sys
import tempfile
import time
from datetime import date, datetime, timedelta
from pathlib import Path

import openpyxl

from pulse_tui.sdk.testing import open_lab
from tests.support.terminal import Terminal

LAST = date(2026, 12, 31)
SHOPS = ("Supermarket", "Cafe", "Taxi", "Pharmacy", "Bookshop", "Trading", "Studio", "and Sons")


def statement(rows, a_day):
    """With a running balance, a reference in each memo, 2,000 payees, and one row in twelve coming in."""
    chance = random.Random(1)
    names = ["".join(chance.choices("abcdefghiklmnoprstu", k=7)).title() for _ in range(2000)]
    payees = [f"{name} {chance.choice(SHOPS)}" for name in names]
    balance = 0
    yield "Date,Description,Reference,Amount,Balance,Currency\n"
    for number in range(rows):
        day = LAST - timedelta(days=(rows - 1 - number) // a_day)
        cents = chance.randint(100, 20_000) * (-1 if number % 12 else 1)
        balance += cents
        payee = payees[int(len(payees) * chance.random() ** 3)]
        texts = f"{payee} #{number % 977},Card 4417 ref {number}"
        yield f"{day:%d/%m/%Y},{texts},{cents / 100:.2f},{balance / 100:.2f},EUR\n"


def cost(terminal, *words):
    _, status, usage = os.wait4(terminal.start(*words).pid, 0)
    assert status == 0
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def measure_import(rows, a_day):
    with tempfile.TemporaryDirectory() as folder, Terminal(Path(folder)) as terminal:
        with (file := Path(folder, "statement.csv")).open("w") as written:
            written.writelines(statement(rows, a_day))
        idle = min(cost(terminal, "money", "accounts")[0] for _ in range(2))
        seconds, memory = cost(terminal, "money", "import", file)
        again, memory_again = cost(terminal, "money", "import", file)
        report = min(cost(terminal, "money", "report", "--period", "2026-12")[0] for _ in range(2))
        print(f"{rows:,} rows, {a_day} a day: {seconds - idle:.1f} s and {memory:.0f} MiB (limit 150); ", end="")
        print(f"again {again - idle:.1f} s and {memory_again:.0f} MiB; `report` {report:.2f} s with its start")
        return seconds - idle, report, asyncio.run(report_alone(terminal.home))


def write_workbook(file, rows):
    """With real dates and numbers, as a bank's has."""
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    lines = csv.reader(statement(rows, 10))
    sheet.append(next(lines))
    for day, payee, memo, amount, balance, currency in lines:
        sheet.append([datetime.strptime(day, "%d/%m/%Y").date(), payee, memo, float(amount), float(balance), currency])
    book.save(file)


def measure_workbook(rows):
    """The memory is that of the larger process: Pulse, or the child that parses the file."""
    with tempfile.TemporaryDirectory() as folder, Terminal(Path(folder)) as terminal:
        write_workbook(file := Path(folder, "statement.xlsx"), rows)
        seconds, memory = cost(terminal, "money", "import", file)
        print(f"{rows:,} rows from XLSX: {seconds:.1f} s with its start, and {memory:.0f} MiB (limit 150)")


async def report_alone(home):
    from pulse_tui.config.home import Home
    from pulse_tui.core.effects import Caller
    from pulse_tui.core.origin import SHELL
    from pulse_tui.kernel.pulse import Pulse
    from pulse_tui.sdk import Call

    async with Pulse.open(Home(home)) as pulse:
        times = []
        for _ in range(8):
            started = time.process_time()
            done = await pulse.gate.submit(Call("money_report", {"period": "2026-12"}), Caller(SHELL, typed=True))
            times.append(time.process_time() - started)
            assert "Spent" in done.result
    return min(times)


async def quiet_week():
    async with open_lab(packs={"money": {"sort_with_model": True}}) as lab:
        lab.model.script({"payees": []}, route="cheap")
        (file := lab.home / "workspace/statement.csv").write_text("".join(statement(300, 10)))
        await lab.call("money_import", file=file)
        await lab.run_patrol("money.watch")
        first = len(lab.model.requests)
        for _ in range(7 * 8):
            await lab.pass_time("3h")
        print(f"sorting its payees: {first} requests; the week after: {len(lab.model.requests) - first} (limit 0)")


if __name__ == "__main__":
    rows = int(sys.argv[1]) if sys.argv[1:] else 10_000
    small = measure_import(rows, 10)
    for label, a_day in (("over 10 x the years", 10), ("in the same years", 100)):
        large = measure_import(10 * rows, a_day)
        importing, command, alone = (each / base for each, base in zip(large, small, strict=True))
        print(f"10 x the rows {label}: import {importing:.1f} x (limit 12); ", end="")
        print(f"a month's report {command:.1f} x as a command, {alone:.1f} x alone at {large[2]:.3f} s (limit 2)")
    measure_workbook(10 * rows)
    asyncio.run(quiet_week())
