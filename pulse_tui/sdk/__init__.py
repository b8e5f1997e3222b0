"""Everything that a pack may import. These names are public, and keep working in later releases."""

from importlib import import_module
from typing import TYPE_CHECKING

from pulse_tui.config.accounts import MailServer
from pulse_tui.config.fields import Count, Duration, Settings, Texts, parsed_by
from pulse_tui.config.home import replace_file
from pulse_tui.core.clock import spoken, spoken_day
from pulse_tui.core.effects import Effect, Intent
from pulse_tui.core.errors import (
    BadInput,
    HandOver,
    NotFound,
    OverBudget,
    PulseError,
    Skip,
    Uncertain,
    describe,
    did_you_mean,
)
from pulse_tui.core.events import Event
from pulse_tui.core.messages import Picture
from pulse_tui.core.text import count, file_size, one_line, visible, well_formed
from pulse_tui.formats.decoding import Decoded, bytes_to_text, decode
from pulse_tui.formats.words import folded, spellings, words_in
from pulse_tui.net.http import HttpError, Response
from pulse_tui.sdk.accounts import Account, Credentials, LoginRefused
from pulse_tui.sdk.at_hand import AtHand
from pulse_tui.sdk.browser import Blocked, ChoreStep, PageElement
from pulse_tui.sdk.cards import Card, CardLine
from pulse_tui.sdk.claims import Claim
from pulse_tui.sdk.context import Check, Context, PatrolState, Receipt, Recollection, TypedMessage
from pulse_tui.sdk.hosting import Site
from pulse_tui.sdk.pack import Pack, Plan
from pulse_tui.sdk.records import FORGOTTEN, Records, RecordSummary, Ref, Table
from pulse_tui.sdk.setup import FormField, Samples, Setup
from pulse_tui.sdk.tool import Call, NumberOrWords, Result, Undoable
from pulse_tui.sdk.views import Chart, Page, ViewAction, ViewField
from pulse_tui.sdk.yaml_files import edit_yaml, read_yaml
from pulse_tui.timing.durations import parse_duration
from pulse_tui.timing.schedule import Schedule

if TYPE_CHECKING:
    from pulse_tui.documents.cell_values import WrittenNumber, written_date, written_number
    from pulse_tui.documents.document import Document, DocumentPage, DocumentTable, NeedsTesseract, UnreadableDocument
    from pulse_tui.documents.formats.scans import has_tesseract
    from pulse_tui.documents.formats.spreadsheets import delimited_rows
    from pulse_tui.documents.portions import Portion, passages_of, portion_of, search_document
    from pulse_tui.documents.reader import DocumentReader, document_bytes, read_document
    from pulse_tui.documents.shared_worker import in_worker
    from pulse_tui.documents.table_queries import QueryResult, query_tables
    from pulse_tui.documents.typed_tables import TypedTable, typed_table
    from pulse_tui.formats.content_lines import Component, ContentLine
    from pulse_tui.formats.html import html_to_text, read_page
    from pulse_tui.formats.page_text import PageText
    from pulse_tui.sdk.contracts.calendar import AgendaEntry, Calendar, CalendarEvent, Invitation, InvitedEvent
    from pulse_tui.sdk.contracts.contacts import Contact, Contacts
    from pulse_tui.sdk.contracts.mailbox import Correspondent, Mailbox, MailContents, MailExcerpt, MailMessage
    from pulse_tui.sdk.contracts.purchases import Bookings, FiledBookings, Spending, Spent
    from pulse_tui.sdk.contracts.reading import News, NewsItem, Research, WrittenReport
    from pulse_tui.sdk.contracts.tasks import AddedTask, ListedTask, LooseEnds, TaskList
    from pulse_tui.sdk.reminders import LinkedReminders
    from pulse_tui.sdk.syncing.commands import SyncCommands
    from pulse_tui.sdk.syncing.mapping import Arrival, ItemMapping, changed_fields
    from pulse_tui.sdk.syncing.merging import Side, differences
    from pulse_tui.sdk.syncing.server import ChangedMeanwhile, Changes, Collection, RemoteItem, Server
    from pulse_tui.sdk.syncing.sync import Sync
    from pulse_tui.timing.when import Timing, parse_repeat, parse_timing, parse_when

_ON_DEMAND = {
    "documents.cell_values": ("WrittenNumber", "written_date", "written_number"),
    "documents.document": ("Document", "DocumentPage", "DocumentTable", "NeedsTesseract", "UnreadableDocument"),
    "documents.formats.scans": ("has_tesseract",),
    "documents.formats.spreadsheets": ("delimited_rows",),
    "documents.portions": ("Portion", "passages_of", "portion_of", "search_document"),
    "documents.reader": ("DocumentReader", "document_bytes", "read_document"),
    "documents.shared_worker": ("in_worker",),
    "documents.table_queries": ("QueryResult", "query_tables"),
    "documents.typed_tables": ("TypedTable", "typed_table"),
    "formats.content_lines": ("Component", "ContentLine"),
    "formats.html": ("html_to_text", "read_page"),
    "formats.page_text": ("PageText",),
    "sdk.contracts.calendar": ("AgendaEntry", "Calendar", "CalendarEvent", "Invitation", "InvitedEvent"),
    "sdk.contracts.contacts": ("Contact", "Contacts"),
    "sdk.contracts.mailbox": ("Correspondent", "MailContents", "MailExcerpt", "MailMessage", "Mailbox"),
    "sdk.contracts.purchases": ("Bookings", "FiledBookings", "Spending", "Spent"),
    "sdk.contracts.reading": ("News", "NewsItem", "Research", "WrittenReport"),
    "sdk.contracts.tasks": ("AddedTask", "ListedTask", "LooseEnds", "TaskList"),
    "sdk.reminders": ("LinkedReminders",),
    "sdk.syncing.commands": ("SyncCommands",),
    "sdk.syncing.mapping": ("Arrival", "ItemMapping", "changed_fields"),
    "sdk.syncing.merging": ("Side", "differences"),
    "sdk.syncing.server": ("ChangedMeanwhile", "Changes", "Collection", "RemoteItem", "Server"),
    "sdk.syncing.sync": ("Sync",),
    "timing.when": ("Timing", "parse_repeat", "parse_timing", "parse_when"),
}
"""The names above, by module. Few packs use them, so each is imported when it is first asked for."""

if not TYPE_CHECKING:  # or a type checker would accept any name

    def __getattr__(name: str) -> object:
        for module, names in _ON_DEMAND.items():
            if name in names:
                return getattr(import_module(f"pulse_tui.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


__all__ = [
    "FORGOTTEN",
    "Account",
    "AddedTask",
    "AgendaEntry",
    "Arrival",
    "AtHand",
    "BadInput",
    "Blocked",
    "Bookings",
    "Calendar",
    "CalendarEvent",
    "Call",
    "Card",
    "CardLine",
    "ChangedMeanwhile",
    "Changes",
    "Chart",
    "Check",
    "ChoreStep",
    "Claim",
    "Collection",
    "Component",
    "Contact",
    "Contacts",
    "ContentLine",
    "Context",
    "Correspondent",
    "Count",
    "Credentials",
    "Decoded",
    "Document",
    "DocumentPage",
    "DocumentReader",
    "DocumentTable",
    "Duration",
    "Effect",
    "Event",
    "FiledBookings",
    "FormField",
    "HandOver",
    "HttpError",
    "Intent",
    "Invitation",
    "InvitedEvent",
    "ItemMapping",
    "LinkedReminders",
    "ListedTask",
    "LoginRefused",
    "LooseEnds",
    "MailContents",
    "MailExcerpt",
    "MailMessage",
    "MailServer",
    "Mailbox",
    "NeedsTesseract",
    "News",
    "NewsItem",
    "NotFound",
    "NumberOrWords",
    "OverBudget",
    "Pack",
    "Page",
    "PageElement",
    "PageText",
    "PatrolState",
    "Picture",
    "Plan",
    "Portion",
    "PulseError",
    "QueryResult",
    "Receipt",
    "Recollection",
    "RecordSummary",
    "Records",
    "Ref",
    "RemoteItem",
    "Research",
    "Response",
    "Result",
    "Samples",
    "Schedule",
    "Server",
    "Settings",
    "Setup",
    "Side",
    "Site",
    "Skip",
    "Spending",
    "Spent",
    "Sync",
    "SyncCommands",
    "Table",
    "TaskList",
    "Texts",
    "Timing",
    "TypedMessage",
    "TypedTable",
    "Uncertain",
    "Undoable",
    "UnreadableDocument",
    "ViewAction",
    "ViewField",
    "WrittenNumber",
    "WrittenReport",
    "bytes_to_text",
    "changed_fields",
    "count",
    "decode",
    "delimited_rows",
    "describe",
    "did_you_mean",
    "differences",
    "document_bytes",
    "edit_yaml",
    "file_size",
    "folded",
    "has_tesseract",
    "html_to_text",
    "in_worker",
    "one_line",
    "parse_duration",
    "parse_repeat",
    "parse_timing",
    "parse_when",
    "parsed_by",
    "passages_of",
    "portion_of",
    "query_tables",
    "read_document",
    "read_page",
    "read_yaml",
    "replace_file",
    "search_document",
    "spellings",
    "spoken",
    "spoken_day",
    "typed_table",
    "visible",
    "well_formed",
    "words_in",
    "written_date",
    "written_number",
]
