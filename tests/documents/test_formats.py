"""What each format gives. These call the parsers directly; test_reader.py goes through the child process."""

import io
from datetime import date
from decimal import Decimal
from email.message import EmailMessage

import docx
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from pptx.util import Cm
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

from pulse_tui.documents.parsing import parse
from pulse_tui.sdk import UnreadableDocument
from tests.support.documents import archive, drawn, pdf, saved, word, workbook

STATEMENT = (
    ("Date", "Payee", "Out", "In"),
    ("1 Mar", "Corner Bakery", "4.50", None),
    ("2 Mar", "Salary", None, "2,100.00"),
    ("3 Mar", "City Transport", "62.00", None),
)
ODF = 'xmlns:office="urn:o" xmlns:text="urn:t" xmlns:table="urn:b" xmlns:draw="urn:d"'


def opendocument(kind, body, **more):
    content = f"<office:document-content {ODF}><office:body>{body}</office:body></office:document-content>"
    return archive({"mimetype": f"application/vnd.oasis.opendocument.{kind}", "content.xml": content, **more})


def epub(**more):
    items = '<item id="a" href="a.xhtml"/><item id="z" href="z%20z.xhtml"/>'
    spine = '<itemref idref="z"/><itemref idref="a"/>'
    files = {
        "META-INF/container.xml": '<container><rootfile full-path="book/package.opf"/></container>',
        "book/package.opf": f"<package><manifest>{items}</manifest><spine>{spine}</spine></package>",
        "book/a.xhtml": "<html><head><title/></head><body><p>The end</p></body></html>",
        "book/z z.xhtml": "<html><body><p>The beginning</p></body></html>",
    }
    return archive(files | more)


def texts(document):
    return [page.text for page in document.pages]


def test_a_pdf_has_its_pages_under_their_numbers():
    assert parse("a.pdf", pdf("One", "", "Three")).text == "[page 1]\nOne\n\n[page 2]\n\n[page 3]\nThree"


def test_a_statement_keeps_money_out_apart_from_money_in():
    def draw(canvas):
        canvas.drawString(50, 800, "Your statement for March, with all that was paid")
        for at, row in enumerate(STATEMENT):
            canvas.drawString(50, 760 - 15 * at, row[0])
            canvas.drawString(120, 760 - 15 * at, row[1])
            for right, amount in zip((400, 500), row[2:], strict=True):
                if at:
                    canvas.drawRightString(right, 760 - 15 * at, amount or "")
                else:
                    canvas.drawString(right - 80, 760, amount)
        canvas.drawString(50, 600, "Thank you for banking with us")

    document = parse("statement.pdf", drawn(draw))
    assert [table.rows for table in document.tables] == [STATEMENT]
    assert document.text.startswith("Your statement") and document.text.endswith("with us")
    assert "| 2 Mar | Salary |  | 2,100.00 |" in document.text


def test_a_cell_that_wraps_in_a_pdf_stays_one_cell():
    payee = "A long name of a shop that needs a second line and then a third line too"
    rows = [*STATEMENT[:2], ("2 Mar", payee, "9.00", None), *STATEMENT[2:]]
    file = io.BytesIO()
    cells = [[row[0], Paragraph(row[1]), *row[2:]] for row in rows]
    SimpleDocTemplate(file).build([Table(cells, colWidths=(80, 150, 100, 100))])
    assert parse("statement.pdf", file.getvalue()).tables[0].rows == tuple(rows)


def test_two_columns_of_prose_are_no_table():
    def draw(canvas):
        for left, name in ((50, "left"), (320, "right")):
            for at in range(5):
                canvas.drawString(left, 760 - 15 * at, f"This is line {at} of the {name} column")

    document = parse("paper.pdf", drawn(draw))
    assert document.tables == ()
    assert document.text.index("4 of the left") < document.text.index("0 of the right")


def test_what_is_filled_into_a_form_is_read():
    def draw(canvas):
        canvas.drawString(50, 760, "Name")
        canvas.acroForm.textfield(name="name", value="Ann Lee", x=100, y=750)
        canvas.showPage()

    assert "Ann Lee" in parse("form.pdf", drawn(draw)).text


def test_a_pdf_that_opens_without_its_password_is_read():
    assert parse("a.pdf", pdf("Open to all", password="")).text == "Open to all"


def test_the_content_decides_the_format():
    assert parse("letter.txt", word("Dear Ann")).text == "Dear Ann"


def test_word_keeps_its_order():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Ann Lee"
    document.add_heading("Costs", 2)
    table = document.add_table(2, 3)
    table.cell(0, 0).merge(table.cell(0, 1)).text = "Rent"
    table.cell(1, 1).text = "a|b"
    table.cell(1, 2).text = "900"
    document.add_page_break()
    document.add_paragraph("Keys", "List Bullet")
    first = "Ann Lee\n## Costs\n\n| Rent |  |  |\n| --- | --- | --- |\n|  | a\\|b | 900 |"
    assert texts(parse("a.docx", saved(document))) == [first, "- Keys"]


def test_word_shows_tracked_changes_as_accepted():
    document = docx.Document()
    changes = "<w:del><w:r><w:t>800</w:t></w:r></w:del><w:ins><w:r><w:t>900</w:t></w:r></w:ins>"
    document.element.body.insert(0, parse_xml(f"<w:p {nsdecls('w')}>{changes}</w:p>"))
    assert parse("a.docx", saved(document)).text == "900"


def test_word_reads_content_controls_text_boxes_and_footers():
    document = docx.Document()
    control = "<w:sdt><w:sdtContent><w:r><w:t>Ann Lee</w:t></w:r></w:sdtContent></w:sdt>"
    box = "<w:r><w:pict><w:txbxContent><w:p><w:r><w:t>Python</w:t></w:r></w:p></w:txbxContent></w:pict></w:r>"
    document.element.body.insert(0, parse_xml(f"<w:p {nsdecls('w')}>{control}{box}</w:p>"))
    document.sections[0].footer.paragraphs[0].text = "Berlin"
    assert parse("cv.docx", saved(document)).text == "Ann Lee\nPython\nBerlin"


def test_a_page_break_that_word_has_also_drawn_counts_once():
    document = docx.Document()
    document.add_paragraph("One")
    document.add_page_break()
    for text in ("Two", "Three"):
        run = document.add_paragraph().add_run(text)
        run.element.insert(0, parse_xml(f"<w:lastRenderedPageBreak {nsdecls('w')}/>"))
    assert texts(parse("a.docx", saved(document))) == ["One", "Two", "Three"]


def test_slides_come_in_the_order_in_which_they_are_shown():
    deck = pptx.Presentation()
    last, first = (deck.slides.add_slide(deck.slide_layouts[6]) for _ in range(2))
    first.shapes.add_group_shape().shapes.add_textbox(0, 0, Cm(5), Cm(1)).text = "In a group"
    first.notes_slide.notes_text_frame.text = "Speak slowly"
    last.shapes.add_textbox(0, 0, Cm(5), Cm(1)).text = "Questions?"
    order = deck.slides._sldIdLst
    order.append(order[0])
    assert parse("a.pptx", saved(deck)).text == "[slide 1]\nIn a group\nNotes: Speak slowly\n\n[slide 2]\nQuestions?"


def test_a_workbook_keeps_the_types_of_its_cells():
    document = parse("a.xlsx", workbook(Empty=[], Costs=[["00123", "NA", 7, 0.1 + 0.2, date(2027, 3, 1), True]]))
    assert document.tables[0].rows == (("00123", "NA", Decimal(7), Decimal("0.3"), date(2027, 3, 1), True),)
    assert document.text.endswith("[sheet 2: Costs]\n| 00123 | NA | 7 | 0.3 | 2027-03-01 | True |")


@pytest.mark.filterwarnings("error")
def test_cells_that_are_alike_keep_their_own_types():
    (table,) = parse("a.xlsx", workbook(Flags=[[], [None, 1, True], [None, True, 1]])).tables
    assert [list(map(type, row)) for row in table.rows] == [[Decimal, bool], [bool, Decimal]]


def test_a_formula_without_a_result_is_mentioned():
    (note,) = parse("a.xlsx", workbook(Costs=[[1, 2, "=A1+B1"]])).notes
    assert note.startswith("No result is stored for 1 formula")


def test_opendocument_text_has_pages_with_tables():
    cell = "<table:table-cell><text:p>{}</text:p></table:table-cell>".format
    rows = "".join(f"<table:table-row>{cell(a)}{cell(b)}</table:table-row>" for a, b in ("ab", "12"))
    body = f"<text:h>Plan<text:s/>B</text:h><text:soft-page-break/><table:table>{rows}</table:table>"
    document = parse("a.odt", opendocument("text", f"<office:text>{body}</office:text>"))
    assert texts(document) == ["# Plan B", "| a | b |\n| --- | --- |\n| 1 | 2 |"]


def test_an_epub_follows_its_spine():
    assert parse("a.epub", epub()).text == "[chapter 1]\nThe beginning\n\n[chapter 2]\nThe end"


def test_rtf_has_pages_with_tables():
    rows = r"\trowd a\cell b\cell\row \trowd 1\cell 2\cell\row"
    document = parse("a.rtf", rf"{{\rtf1\ansi\ansicpg1251 \'c4\'e0 \u8364?\page Costs\par {rows} Done}}".encode())
    assert texts(document) == ["Да €", "Costs\n\n| a | b |\n| --- | --- |\n| 1 | 2 |\n\nDone"]


def test_html_keeps_cells_in_their_columns():
    rows = "<tr><th>Day<th>Out<th>In<tr><td rowspan=2>Mon<td>4<td><tr><td><td><b>9</b>"
    document = parse("a.html", f"<p>Before<script>x()</script><table>{rows}</table>After".encode())
    assert document.tables[0].rows == (("Day", "Out", "In"), ("Mon", "4", None), ("Mon", None, "9"))
    assert document.text.startswith("Before\n\n| Day") and document.text.endswith("|\n\nAfter")


def test_a_page_saved_under_a_spreadsheets_name_gives_its_table():
    data = b"<table><tr><td>a<td>b<tr><td>1<td>2</table>"
    assert parse("export.xls", data).tables[0].rows == (("a", "b"), ("1", "2"))


@pytest.mark.parametrize(
    "text",
    [
        'Item,Cost\n"Tea, green","1,5"\n',
        "Item;Cost\r\nTea, green;1,5\r\n",
        "Item\tCost\nTea, green\t1,5",
        "sep=|\nItem|Cost\n\nTea, green|1,5\n",
    ],
)
def test_any_delimiter_gives_the_same_table(text):
    assert parse("a.csv", text.encode("utf-16")).tables[0].rows == (("Item", "Cost"), ("Tea, green", "1,5"))


def test_one_column_with_decimal_commas_is_not_split():
    assert parse("a.csv", b"Cost\n1,50\n2,25\n").tables[0].rows == (("Cost",), ("1,50",), ("2,25",))


def test_a_saved_mail_gives_its_attachments():
    message = EmailMessage()
    message["Subject"] = "Rechnung für März"
    message.set_content("See the invoice.")
    message.add_alternative("<p>See the <b>invoice</b>.</p>", subtype="html")
    message.add_attachment(pdf("Total 84.20"), "application", "pdf", filename="invoice.pdf")
    message.add_attachment(pdf("Hidden", password="x"), "application", "pdf", filename="pay.pdf")
    document = parse("a.eml", message.as_bytes())
    assert texts(document) == ["Subject: Rechnung für März\n\nSee the invoice.", "Total 84.20"]
    assert document.label(document.pages[1]) == "part 2: invoice.pdf"
    assert document.notes == ("The attachment pay.pdf is locked with a password. Save a copy without one.",)


PROTECTED_BOOK = {"META-INF/encryption.xml": '<e><CipherReference URI="book/a.xhtml"/></e>'}
REFUSED = [
    ("a.pdf", pdf("x", password="secret"), "is locked with a password"),
    ("a.pdf", pdf("x")[:300], "is damaged"),
    ("a.pdf", b"", "is damaged"),
    ("a.docx", word("x")[:2000], "is damaged"),
    ("a.docx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "is locked with a password"),
    ("a.doc", b"\xd0\xcf\x11\xe0" + "WordDocument".encode("utf-16-le"), "is in an older Office format"),
    ("a.odt", opendocument("text", "", **{"META-INF/manifest.xml": "<encryption-data/>"}), "is locked"),
    ("a.epub", epub(**PROTECTED_BOOK), "is locked by its publisher"),
    ("a.zip", archive({"a.txt": "x"}), "is an archive"),
    ("a.bin", bytes(100), "is not a text file"),
]


@pytest.mark.parametrize(("name", "data", "cause"), REFUSED, ids=[f"{name} {cause}" for name, _, cause in REFUSED])
def test_a_refusal_names_the_file_with_its_cause(name, data, cause):
    with pytest.raises(UnreadableDocument, match=f"^{name} {cause}"):
        parse(name, data)
