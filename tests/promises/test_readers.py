"""Seeded property tests for the readers of files that other programs write."""

import io
import json
from datetime import UTC

from hypothesis import given
from hypothesis import strategies as st

from pulse_tui.formats.decoding import decode
from pulse_tui.formats.markdown import blocks_of
from pulse_tui.formats.yaml_file import Document
from pulse_tui.importers import lines
from pulse_tui.importers.exports import read_export
from pulse_tui.importers.records import Item, Record
from pulse_tui.packs.discovery import _plain_fields
from tests.promises.test_properties import seeded
from tests.support.transcripts import as_lines, claude_session, codex_session, turn

anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["type", "text", "id"]), inner, max_size=2)
    ),
    max_leaves=4,
)
CHATGPT = {"id": "c", "mapping": {"n": {"message": {"author": {"role": "user"}, "content": {"parts": ["Hi"]}}}}}
CLAUDE = {"uuid": "c", "chat_messages": [{"sender": "human", "text": "Hi", "created_at": "2027-01-01T10:00"}]}
SAMPLES = {"claude-code": list(claude_session(2)), "codex": list(codex_session(2)), "pulse": [turn("One"), turn("Two")]}


def spoiled(data, value):
    """The same record, with one value somewhere inside it replaced by anything."""
    if not (isinstance(value, dict | list) and value) or data.draw(st.integers(0, 4)) == 0:
        return data.draw(anything)
    copy, key = value.copy(), data.draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    copy[key] = spoiled(data, value[key])
    return copy


def read(form, data, cursor=None):
    cursor = cursor or lines.Cursor(0, {"file": "f"})
    return [item for batch in lines.batches(io.BytesIO(data), form, cursor, "f", UTC, growing=True) for item in batch]


@seeded
@given(st.sampled_from(lines.FORMATS), st.data())
def test_a_transcript_read_in_two_parts_cut_anywhere_is_the_transcript_read_whole(form, data):
    whole, cursor = as_lines(SAMPLES[form.name]), lines.Cursor(0, {"file": "f"})
    first = read(form, whole[: data.draw(st.integers(0, len(whole)))], cursor)
    assert first + read(form, whole, lines.Cursor(cursor.position, json.loads(json.dumps(cursor.state)))) == read(
        form, whole
    )


@seeded
@given(st.sampled_from(lines.FORMATS), st.data())
def test_one_odd_record_never_costs_those_after_it(form, data):
    odd, last = spoiled(data, data.draw(st.sampled_from(SAMPLES[form.name]))), SAMPLES[form.name]
    texts = [each.text for each in read(form, as_lines([odd, *last])) if isinstance(each, Record)]
    assert {each.text for each in read(form, as_lines(last))} <= set(texts)


@seeded
@given(st.sampled_from([CHATGPT, CLAUDE]), st.data())
def test_one_odd_conversation_never_costs_the_next(chat, data):
    export = io.BytesIO(json.dumps([spoiled(data, chat), chat]).encode())
    found = [item for _, items in read_export(export, "f") for item in items]
    assert all(isinstance(each, Item) for each in found)
    assert found[-1].text == "Hi"


@seeded
@given(
    st.lists(st.text("ab :#-'\"[&*!%@`|>", max_size=8), min_size=1, max_size=3),
    st.lists(st.sampled_from(["metadata:", "  k: a", "  l: a b", "   m: a", "n: a", ""]), max_size=4),
)
def test_the_quick_reader_of_front_matter_agrees_with_yaml_or_steps_aside(values, more):
    text = "\n".join([*(f"{key}: a{value}" for key, value in zip("xyz", values, strict=False)), *more])
    if quick := _plain_fields(text):
        assert quick == Document.parse(text, "f").data


@seeded
@given(
    st.text(st.characters(codec="utf-8", exclude_characters="\r\0\ufeff")),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_text_reads_the_same_however_it_was_saved(text, encoding):
    assert decode(text.replace("\n", "\r\n").encode(encoding)) == text


@seeded
@given(st.text("a -#>`|[]:\n\r", max_size=60))
def test_a_replys_blocks_are_the_whole_reply(text):
    assert "".join(blocks_of(text)) == text
