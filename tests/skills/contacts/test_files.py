"""Importing vCard and CSV files."""

import pytest

from pulse_tui.app.pack_setup import setup_forms
from tests.release.filling import done
from tests.skills.contacts.samples import card, listed, load
from tests.support.chat import submit

ZOE = card(
    "UID:zoe-1",
    "FN:Zoë Müller",
    "NICKNAME:Zo,Zed",
    "ORG:Acme\\, Inc;Sales",
    "EMAIL;TYPE=WORK:zm@acme.example",
    "item1.EMAIL;type=INTERNET;type=pref:zoe@ho\r\n me.example",
    "TEL;TYPE=CELL:+49 171 5550100",
    "ADR;TYPE=HOME:;;Hauptstraße 1;Köln;;50667;",
    "BDAY:1990-03-25",
    "NOTE:Tea\\, not coffee\\nNo nuts",
    "X-UNKNOWN:kept",
)
ZOE_READ = {
    "id": 1,
    "name": "Zoë Müller",
    "nicknames": "Zo, Zed",
    "organization": "Acme, Inc",
    "emails": ["zoe@home.example", "zm@acme.example"],
    "phones": ["+49 171 5550100"],
    "addresses": "Hauptstraße 1, Köln, 50667",
    "birthday": "25 March 1990",
    "notes": "Tea, not coffee\nNo nuts",
}
GOOGLE = (
    "First Name,Last Name,Nickname,Organization Name,Birthday,Notes,E-mail 2 - Value,E-mail 1 - Label,E-mail 1 - Value,"
    "Phone 1 - Label,Phone 1 - Value,Address 1 - Formatted,Address 1 - City\n"
    'Zoë,Müller,Zo ::: Zed,"Acme, Inc",1990-03-25,"Tea, not coffee\nNo nuts",zm@acme.example,* Home,zoe@home.example,'
    'Mobile,+49 171 5550100,"Hauptstraße 1\nKöln\n50667",Köln\n'
)
OUTLOOK = (
    "My contacts\n\nTitle;First Name;Last Name;Nickname;Company;Home Postal Code;Home City;Home Street;Business Fax;"
    "Mobile Phone;Birthday;E-mail Address;E-mail Type;E-mail Display Name;E-mail 2 Address;Notes\n"
    "Dr.;Zoë;Müller;Zo, Zed;Acme, Inc;50667;Köln;Hauptstraße 1;555 1;+49 171 5550100;3/25/1990;zoe@home.example;SMTP;"
    'Zoë (zoe@home.example);zm@acme.example;"Tea, not coffee\nNo nuts"\n;;;\n'
)


@pytest.mark.parametrize(
    "data",
    [
        ZOE.encode(),
        ZOE.encode("utf-16"),
        ZOE.replace("\r\n", "\r\r\n").encode(),
        ZOE.replace("FN:", "FN;CHARSET=Windows-1252:").encode("cp1252"),
        GOOGLE.encode("utf-8-sig"),
        OUTLOOK.encode("cp1252"),
    ],
    ids=["vcard", "utf-16", "doubled returns", "declared charset", "google", "outlook"],
)
async def test_a_person_reads_the_same_from_every_kind_of_file(lab, data):
    await load(lab, data)
    assert await done(lab, "contacts_show", id=1) == ZOE_READ


async def test_a_card_is_kept_as_it_came_even_after_an_edit(lab, pulse):
    await load(lab, ZOE)
    await done(lab, "contacts_edit", id=1, phone="555 0100")
    kept = await pulse.db.one("SELECT uid, card FROM contacts_people")
    assert kept == {"uid": "zoe-1", "card": ZOE.replace("\r\n", "\n")}


@pytest.mark.parametrize(
    ("lines", "name"),
    [
        (["FN;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:=E7=8E=8B=\r\n=E8=8A=B3", "PHOTO;ENCODING=BASE64:!"], "王芳"),
        (["N:王;芳;;;"], "王芳"),
        (["N:Lee;Ann;B.;Dr.;"], "Ann B. Lee"),
        (["ORG:Hill Garage", "TEL:1"], "Hill Garage"),
        (["EMAIL;PREF:ann@a.example"], "ann@a.example"),
        (["AGENT:", "BEGIN:VCARD", "FN:Her assistant", "END:VCARD", "FN:Ann"], "Ann"),
        (["FN:Ann", "AGENT:BEGIN:VCARD\\nFN:Her assistant\\nEND:VCARD\\n"], "Ann"),
    ],
)
async def test_a_card_has_a_name_however_it_is_given(lab, lines, name):
    assert (await load(lab, card(*lines, version="2.1"))).result["problems"] == []
    assert await listed(lab) == [name]


async def test_an_unreadable_card_is_named_and_the_rest_are_read(lab):
    text = card("FN:Ann") + "BEGIN:VCARD\nFN:Cut Short\n" + card("nonsense") + card("FN:Bo", "BDAY:1990-02-30")
    assert (await load(lab, text)).result["problems"] == [
        "The card at line 5 (Cut Short) was skipped: it is cut short, with no END:VCARD.",
        "The card at line 7 was skipped: it has no name, address or number that can be read.",
        "The card at line 11 (Bo): its birthday was left out. '1990-02-30' is not a birthday.",
    ]
    assert await listed(lab) == ["Ann", "Bo"]


async def test_a_second_import_neither_adds_anybody_nor_takes_back_an_edit(lab):
    text = card("FN:Ann", "TEL:555 0101") + card("FN:Ann", "TEL:555 0102") + card("FN:Ann", "TEL:555 0102", "NOTE:x")
    await load(lab, text)
    await done(lab, "contacts_edit", id=1, name="Ann Lee", phone="555 0199")
    assert (await load(lab, text)).summary == "Added 0 contacts, 3 already here."
    assert await listed(lab, "phones") == [["555 0102"], ["555 0102"], ["555 0199"]]


async def test_another_book_adds_to_a_person_and_leaves_their_first_address(lab):
    await done(lab, "contacts_add", name="Zoe Muller", email="old@a.example", phone="0171 5550100")
    await load(lab, GOOGLE)
    assert await listed(lab, "emails") == [["old@a.example", "zoe@home.example", "zm@acme.example"]]


@pytest.mark.parametrize(
    ("name", "names"),
    [
        ("Zoë A. Müller", ["Zoë A. Müller"]),
        ("zm@acme.example", ["Zoë Müller"]),
        ("Max Müller", ["Max Müller", "Zoë Müller"]),
    ],
)
async def test_a_shared_address_joins_two_only_if_their_names_agree(lab, name, names):
    await done(lab, "contacts_add", name=name, email="zm@acme.example")
    await load(lab, ZOE)
    assert await listed(lab) == names


async def test_namesakes_with_other_addresses_stay_apart(lab):
    await done(lab, "contacts_add", name="Zoë Müller", email="another@a.example")
    assert (await load(lab, ZOE)).result["added"] == 1


async def test_a_later_card_replaces_only_what_the_person_has_not_changed(lab):
    await load(lab, card("UID:1", "FN:Ann", "EMAIL:old@a.example", "TEL:555 0101"))
    await done(lab, "contacts_edit", id=1, name="Ann Lee")
    receipt = await load(lab, card("UID:1", "FN:Annie", "EMAIL:new@a.example"))
    assert receipt.result["problems"] == ["Mail to Ann Lee now goes to new@a.example."]
    assert await done(lab, "contacts_show", id=1) == {"id": 1, "name": "Ann Lee", "emails": ["new@a.example"]}


async def test_one_plain_date_tells_the_order_of_the_others(lab):
    await load(lab, "Name,Birthday\nAnn,4/3/1985\nBo,25/3/90\nCy,0/0/00\n")
    assert await listed(lab, "birthday") == ["1985-03-04", "1990-03-25", ""]


async def test_an_ambiguous_birthday_waits_for_the_order_to_be_given(lab):
    text = "Name,Email,Birthday\nAnn,ann@a.example,4/3/1985\n"
    assert "--dates dmy" in (await load(lab, text)).result["problems"][0]
    assert await listed(lab, "birthday") == [""]
    await load(lab, text, dates="mdy")
    assert await listed(lab, "birthday") == ["1985-04-03"]


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ('"Bo,555\nCy,556', "All from line 3 on was skipped: a quotation mark there is not closed."),
        ("Bo,555,556", "Line 3 was skipped: it has more cells than the header."),
        ("Bo,4.91716E+11", "Line 3 (Bo): the number 4.91716E+11 was left out, since a spreadsheet has rounded it."),
    ],
)
async def test_a_damaged_row_is_named(lab, row, problem):
    assert (await load(lab, f"Name,Phone\nAnn,554\n{row}\n")).result["problems"] == [problem]


@pytest.mark.parametrize(
    ("data", "said"), [(b"", "It is empty"), (b"\x89PNG\0\0", "not a text file"), (b"a,b\n1,2", "no row of headings")]
)
async def test_what_is_no_address_book_is_refused(lab, data, said):
    receipt = await load(lab, data)
    assert (receipt.status, said in receipt.summary) == ("failed", True)


async def test_an_import_that_a_model_asks_for_shows_the_addresses_first(lab, pulse):
    (lab.home / "workspace/book.vcf").write_text(ZOE)
    action = await submit(pulse, "contacts_import", file="book.vcf")
    assert (action.status, action.preview) == ("pending", "Zoë Müller: zoe@home.example, zm@acme.example")


async def test_an_imported_note_is_outside_content(lab, pulse):
    await load(lab, ZOE)
    assert (await submit(pulse, "contacts_show", id=1)).source == "book.vcf"


async def test_forgetting_what_is_in_a_note_keeps_the_person(lab, pulse):
    await load(lab, ZOE)
    await lab.forget("nuts")
    assert await pulse.db.all("SELECT name, notes, card FROM contacts_people") == [
        {"name": "Zoë Müller", "notes": "", "card": ""}
    ]


@pytest.mark.parametrize("written", ["{}/Jo's book (1).vcf", '"{}/Jo\'s book (1).vcf" ', r"{}/Jo\'s\ book\ \(1\).vcf"])
async def test_the_setup_form_reads_a_path_as_any_terminal_drops_it(pulse, tmp_path, written):
    (tmp_path / "Jo's book (1).vcf").write_text(ZOE)
    forms = {form.title: fill for form, fill in await setup_forms(pulse)}
    assert await forms["Import your contacts"](written.format(tmp_path)) == "Added 1 contact."


async def test_the_setup_form_takes_a_dropped_file_and_names_what_it_skipped(pulse, tmp_path):
    (file := tmp_path / "my book.vcf").write_text(ZOE + card("nonsense"))
    forms = {form.title: fill for form, fill in await setup_forms(pulse)}
    said = await forms["Import your contacts"](f"'{file}'")
    assert said.startswith("Added 1 contact. The card at line 16 was skipped")
