import pytest
from mcp import types

from pulse_tui.tools.mcp_client.results import value_of


@pytest.mark.parametrize(
    ("texts", "data", "value"),
    [
        (["Found 1."], {"refs": ["A"]}, 'Found 1.\n{"refs":["A"]}'),
        (['{"refs": ["A"]}'], {"refs": ["A"]}, '{"refs": ["A"]}'),
        (["kelp"], {"content": "kelp"}, "kelp"),
        ([], {"refs": ["A"]}, {"refs": ["A"]}),
    ],
    ids=["a summary", "a copy", "wrapped", "alone"],
)
def test_structured_content_is_given_once(texts, data, value):
    answer = types.CallToolResult(content=[types.TextContent(text=each) for each in texts], structured_content=data)
    assert value_of(answer) == value
