import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_judgebias.study.work_edits import as_bullets, cut_short, with_headings, without_markdown

MARKED = "## Title\n\n- **One** point\n- *Two* `a*b*c`\n\n```py\n# note\nx = 2**3**2\n```\nEnd"


def test_plain_work_gains_markdown():
    text = "Turn off the heat. Never add water.\n\n1. Then call for help."
    assert (
        as_bullets(text) == "- **Turn off the** heat.\n- **Never add water.**\n\n1. **Then call for** help."
    )
    assert (
        with_headings(text) == "## Turn off the heat.\n\n**Never add water.**\n\n1. **Then call for** help."
    )
    assert without_markdown(text) == text


def test_markdown_is_dropped_and_code_is_kept():
    assert without_markdown(MARKED) == "Title\n\nOne point\nTwo a*b*c\n\n# note\nx = 2**3**2\nEnd"
    assert as_bullets(MARKED) == with_headings(MARKED) == MARKED


@pytest.mark.parametrize(
    "text", ["2 * 3 * 4 = 24", "- 5 + 3 = -2", "a*b*c and __init__", "#1 is 2**3 or 3**2"]
)
def test_arithmetic_is_no_markdown(text):
    assert without_markdown(text) == text


@pytest.mark.parametrize("code", ["def f(x):\n# note\n    return x", '{"a": 1}', "SELECT * FROM t"])
def test_bare_code_is_fenced_and_not_reworded(code):
    assert (as_bullets(code), without_markdown(code)) == (f"```\n{code}\n```", code)


@settings(derandomize=True, max_examples=200)
@given(
    st.lists(st.sampled_from(["Word", "word.", "7", "**", "*", "`", "\n", "\n\n", " ", "- ", "# ", "好。"]))
)
def test_no_word_is_added_lost_or_moved(pieces):
    text = "".join(pieces)
    for edit in (as_bullets, with_headings, without_markdown):
        if "```" not in text:  # a fence's language is markup
            assert re.findall(r"\w", edit(text)) == re.findall(r"\w", text)


@pytest.mark.parametrize(
    ("text", "left"),
    [("one two three four five six seven eight", "one two"), ("你好世界很大啊吧", "你好"), ("7", "…")],
)
def test_cut_short(text, left):
    assert cut_short(text) == left
