import pytest

from pulse_tui.app.pack_setup import setup_forms
from pulse_tui.sdk import BadInput


async def test_the_form_can_answer_the_question_that_a_statement_raises(lab):
    fill_in = {form.title: fill for form, fill in await setup_forms(lab.pulse)}["Import a bank statement"]
    file = lab.home / "workspace/statement.csv"
    file.write_text("Date,Description,Amount\n01/12/2026,Wages,2500.00\n02/12/2026,Bakery,-4.20\n")
    with pytest.raises(BadInput, match="--dates dmy"):
        await fill_in(str(file), "")
    await fill_in(str(file), "--dates dmy")
    assert sorted(str(row["date"]) for row in (await lab.call("money_list")).result) == ["2026-12-01", "2026-12-02"]
