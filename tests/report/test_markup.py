"""Text from users and sources stays text."""

from dataclasses import replace

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from rumbo.report.markdown import render_markdown
from rumbo.report.structure import (
    Block,
    Citation,
    Method,
    Removal,
    Report,
    Section,
    Sentence,
    Skipped,
    Source,
)
from rumbo.sources.passage import Passage
from tests.report.reading import READABLE, page_of, seen, written
from tests.report.samples import brief

FRAGMENTS = (
    *"*_`~\\[]()<>&#|!$-+=\"'{}@:;.1aé ",
    *("**", "__", "```", "~~", "1. ", "2) ", "- ", "> ", "# ", " #", "---", "&amp;", "&#35;", "[a]: b"),
    *("<b>", "</script>", "<!--", "<script>alert(1)</script>", "<a@b.c>", "[a](javascript:b)", "![a](b)"),
    *("#panic()", '#read("x")', "//", "/*", "$x$", "{{ 7*7 }}", "{% raw %}", "]]>", "</w:t>"),
)
markup = st.lists(st.sampled_from(FRAGMENTS), min_size=1, max_size=6).map("".join).filter(str.strip)
anything = st.text(st.characters(exclude_categories=()) | st.sampled_from("\x00\x0b\ud800\uffff\n\u202e"))


def saying(text, source="https://example.org/a"):
    """A report with this text in every place that holds any."""
    citation = Citation(source=source, locator=text, quote=text, passage="p")
    kinds = ("paragraph", "list", "numbered", "table", "disagreement")
    sentences = tuple(
        Sentence(text=text, check=check, citations=(citation,), block=block, cells=(text, text))
        for block in range(len(kinds))
        for check in ("checked", "analysis", "quoted")
    )
    blocks = tuple(Block(kind=kind, caption=text, heading=text, columns=(text, text)) for kind in kinds)
    empty = Section(id="e", title=text)
    return Report(
        title=text,
        topic=f"{text} topic",
        language="en",
        date="2027-01-05",
        highlights=sentences[:1],
        sections=(Section(id="s", title=text, sentences=sentences, blocks=blocks), empty, empty),
        gaps=(text,),
        sources=(
            Source(number=1, source=source, title=text, date=text),
            Source(number=2, source="/home/someone/docs/a.md", title=f"{text} file"),
        ),
        passages=(Passage(id="p", source=source, locator=text, text=text),),
        removed=(Removal(section="s", text=text, reason=text),),
        unreadable=(Skipped(source="/home/someone/docs/b.md", reason=text),),
        changes=(text,),
        method=Method(model=text, depth="quick", documents=1, pages=1, queries=(text,)),
    )


@pytest.mark.parametrize(("suffix", "examples"), [(".md", 300), (".html", 100)])
def test_markup_changes_nothing_in_a_page_but_its_text(tmp_path, suffix, examples):
    def shape(text):
        page = page_of(written(saying(text), tmp_path, suffix))
        tags = [(tag.tag, [name for name in tag.attrib if name not in ("style", "class")]) for tag in page.iter()]
        return tags, "".join(page.text_content().split())

    tags, words = shape("XYZ")

    @settings(max_examples=examples)
    @given(markup)
    def check(text):
        found_tags, found_words = shape(text)
        assert found_tags == tags
        assert found_words == words.replace("XYZ", "".join(text.split()))

    check()


@pytest.mark.parametrize("suffix", [".pdf", ".docx"])
def test_markup_is_printed_as_it_was_typed(tmp_path, suffix):
    @settings(max_examples=10)
    @given(markup)
    @example('#panic("x") <b>*a*</b> // $x$')
    def check(text):
        assert seen(saying(f"Q{text}Q"), tmp_path, suffix).count(f"Q{text}Q") >= 40

    check()


@pytest.mark.parametrize("suffix", [*READABLE, ".json"])
def test_any_characters_at_all_can_be_written(tmp_path, suffix):
    @settings(max_examples=8)
    @given(anything)
    @example("a\x00\x0b\ud800\uffff\n\n# \u202eb")
    @example("")
    def check(text):
        path = written(saying(text, source=f"https://example.org/{text}"), tmp_path, suffix)
        assert path.stat().st_size > 500

    check()


def test_a_passage_cannot_close_the_pages_script(tmp_path):
    text = written(saying("</script><script>alert(1)</script><!--"), tmp_path, ".html").read_text("utf-8")
    assert text.count("<script") == text.count("</script") == 2


@pytest.mark.parametrize("suffix", READABLE)
@pytest.mark.parametrize(
    ("source", "links"),
    [
        ("javascript:alert(1)//https://example.org", set()),
        ("file:///somewhere/a.md", set()),
        ('https://example.org/a b"><ñ)&copy;', {"https://example.org/a%20b%22%3E%3C%C3%B1)&copy;"}),
    ],
)
def test_only_web_addresses_become_links(tmp_path, suffix, source, links):
    assert seen(saying("text", source), tmp_path, suffix).links == links


def test_markdown_leaves_ordinary_punctuation_alone():
    text = r"R&D on snake_case costs $40 (about 2 * 3 h) for <5 km, ~8% [sic] in C:\new, #1 - ok!"
    assert f"# {text}\n" in render_markdown(replace(brief(), title=text))
