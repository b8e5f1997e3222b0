"""Importing an address book in the first steps, and the sample people."""

from __future__ import annotations

from datetime import timedelta

from pulse_tui.sdk import FormField, Pack, Samples, Setup, count

from .tools.editing import edit
from .tools.importing import import_file

part = Pack()


@part.setup(
    "Import your contacts",
    about="so that “tell Anna” works",
    intro="Export them from your phone, Google Contacts or Outlook, as vCard or CSV. The file is only read.",
    fields=[FormField("File", example="~/Downloads/contacts.vcf")],
    meanwhile="Reading the file…",
)
async def import_contacts(setup: Setup, file: str) -> str:
    receipt = await setup.call(import_file(setup.path_in(file)))
    problems = receipt.result["problems"] if receipt.result else []
    if not problems:
        return receipt.summary
    more = f" Action {receipt.id} has {count(len(problems) - 1, 'more note')}." if problems[1:] else ""
    return f"{receipt.summary} {problems[0]}{more}"


@part.sample
async def sample(samples: Samples) -> None:
    today = samples.context().today()
    await samples.call(import_file(samples.folder / "people.vcf"))
    # A multiple of four years, so that the day exists even if it is 29 February.
    await samples.call(edit("Anna Weber", relation="sister", birthday=f"{today.year - 36}-{today:%m-%d}"))
    await samples.call(edit("Tom Okafor", relation="neighbour", birthday=f"--{today + timedelta(days=2):%m-%d}"))
    await samples.call(edit("李明", birthday=f"--{today + timedelta(days=6):%m-%d}"))
