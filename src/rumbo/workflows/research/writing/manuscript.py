"""A report as its writer types it: Markdown, with marks in square brackets that say what each statement rests on."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from rumbo.evidence.origins import ADDRESS
from rumbo.language.sentences import sentence_spans
from rumbo.language.words import detect_language
from rumbo.messages import Language
from rumbo.workflows.shared.prompts import LANGUAGE_NAMES

PROPOSAL, ASSUMED, CHART = "proposal", "assumed", "chart"
PASSAGE = re.compile(r"p\d{1,5}")
EMPTY_CELLS = ("", "-", "–", "—")

Style = Literal["bold", "italic", "code"]
Span = tuple[int, int, Style]

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["reference", "code"])
_BRACKETS = re.compile(r"\s*\[([^\[\]]{1,400})\]")
_RANGE = re.compile(r"p(\d{1,5})\s*[-–]\s*p?(\d{1,5})")
_LONGEST_RANGE = 30
_CAPTION = re.compile(r"(?:Table|Tabla):\s*")
_STYLES: dict[str, Style] = {"strong": "bold", "em": "italic", "code_inline": "code"}
_SPECIAL = re.compile(r"[\\`*|<]|(?<!\w)_|_(?!\w)|^[-+#>]|(?<=^\d)[.)](?= )|(?<=\])\(")
_THINKING = re.compile(r"<think(?:ing)?>.*?(?:</think(?:ing)?>|$)", re.DOTALL)
_FENCED = re.compile(r"\A\s*```\w*\n(.*)\n```\s*\Z", re.DOTALL)

_WORDS_TO_TELL = 20


@dataclass(frozen=True)
class Statement:
    """A sentence, a cell, a caption or a subheading.

    For a cell, `claim` says it with its row and its column, and `context` has the words that may give its scale.
    """

    text: str
    marks: tuple[str, ...] = ()
    emphasis: tuple[Span, ...] = ()
    claim: str = ""
    context: str = ""
    is_title: bool = False


@dataclass(frozen=True)
class Paragraph:
    """Prose, a list or a table. Each of `lines` is the whole of the prose, an item, or a row's cells."""

    kind: Literal["paragraph", "list", "numbered", "table"]
    lines: tuple[tuple[Statement, ...], ...]
    heading: Statement | None = None
    caption: Statement | None = None
    columns: tuple[str, ...] = ()
    chart: bool = False

    @property
    def statements(self) -> list[Statement]:
        """Those to check. A row's label is checked with each of its cells."""
        titles = [each for each in (self.heading, self.caption) if each and each.text]
        return [*titles, *(each for line in self.lines for each in line if each.claim or self.kind != "table")]


@dataclass
class Part:
    """What stands under one `##` heading, or before the first."""

    title: str
    paragraphs: list[Paragraph] = field(default_factory=list)


def tidied(text: str) -> str:
    """Without leaked reasoning, or a fence around the whole."""
    return _FENCED.sub(r"\1", _THINKING.sub("", text)).strip()


def parse(text: str, names: Collection[str], language: Language) -> list[Part]:
    """`names` are the calculations that a mark may name."""
    parts = [Part("")]
    heading = caption = None
    for node in _blocks(SyntaxTreeNode(_MARKDOWN.parse(text))):
        if node.type == "heading":
            title = _Inline(node, names).whole()
            if node.tag == "h2":
                parts.append(Part(title.text))
            heading = Statement(title.text, title.marks, is_title=True) if node.tag > "h2" else None
            continue
        if node.type == "table":
            paragraph = _table(node, caption, names)
        elif node.type in ("bullet_list", "ordered_list"):
            items = (_Inline(each, names).sentences(language) for each in node.walk() if each.type == "inline")
            paragraph = Paragraph("list" if node.type == "bullet_list" else "numbered", tuple(filter(None, items)))
        else:
            inline = _Inline(node, names)
            if _CAPTION.match(inline.text) and node.next_sibling and node.next_sibling.type == "table":
                caption = Statement(_CAPTION.sub("", inline.text, 1), inline.whole().marks, is_title=True)
                continue
            paragraph = Paragraph("paragraph", (inline.sentences(language),))
        if any(paragraph.lines):
            parts[-1].paragraphs.append(replace(paragraph, heading=heading))
            heading = caption = None
    return parts


def marks_in(text: str, names: Collection[str] = ()) -> tuple[str, tuple[str, ...]]:
    """A line of plain text without its marks, and those."""
    marks = [mark for found in _BRACKETS.finditer(text) for mark in _marks(found[1], names)]
    rest = _BRACKETS.sub(lambda found: "" if _marks(found[1], names) else found[0], text)
    return rest.strip(), tuple(dict.fromkeys(marks))


def cell_claim(corner: str, label: str, column: str, value: str) -> str:
    return f"{corner}: {label}".removeprefix(": ") + f"; {column}: {value}"


def escaped(text: str) -> str:
    """Plain text as Markdown that reads the same."""
    return _SPECIAL.sub(r"\\\g<0>", text)


def _blocks(parent: SyntaxTreeNode) -> Iterator[SyntaxTreeNode]:
    for node in parent.children:
        if node.type == "blockquote":
            yield from _blocks(node)
        elif node.type != "hr":
            yield node


def _marks(inside: str, names: Collection[str]) -> list[str]:
    """None if the brackets are part of the text, as "[sic]" is."""
    marks: list[str] = []
    for word in map(str.strip, re.split("[,;]", inside)):
        if span := _RANGE.fullmatch(word.lower()):
            first, last = map(int, span.groups())
            marks += [f"p{number}" for number in range(first, min(last, first + _LONGEST_RANGE) + 1)]
        elif word in names or (word.isidentifier() and "_" in word):
            marks.append(word)
        elif PASSAGE.fullmatch(word.lower()) or word.lower() in (PROPOSAL, ASSUMED, CHART):
            marks.append(word.lower())
    return marks


class _Inline:
    """A block's plain text, with where its marks and its emphasis stood."""

    def __init__(self, node: SyntaxTreeNode, names: Collection[str]) -> None:
        self.text = ""
        self._names = names
        self._marks: list[tuple[int, str]] = []
        self._emphasis: list[Span] = []
        self._add(node)
        self.text = self.text.rstrip()

    def whole(self) -> Statement:
        return self._statement(0, len(self.text), [mark for _, mark in self._marks])

    def sentences(self, language: Language) -> tuple[Statement, ...]:
        spans = [(a, b) for a, b in sentence_spans(self.text, language) if any(map(str.isalnum, self.text[a:b]))]
        marks: list[list[str]] = [[] for _ in spans]
        for place, mark in self._marks if spans else ():
            marks[max(sum(start < place for start, _ in spans) - 1, 0)].append(mark)
        return tuple(self._statement(*span, own) for span, own in zip(spans, marks, strict=True))

    def _statement(self, start: int, end: int, marks: Sequence[str]) -> Statement:
        within = ((max(a, start) - start, min(b, end) - start, style) for a, b, style in self._emphasis)
        emphasis = tuple(each for each in within if each[0] < each[1])
        return Statement(self.text[start:end], tuple(dict.fromkeys(marks)), emphasis)

    def _add(self, node: SyntaxTreeNode, is_emphasised: bool = False) -> None:
        start, style = len(self.text), _STYLES.get(node.type)
        if node.type in ("softbreak", "hardbreak"):
            self._write(" ")
        elif node.type == "code_inline":
            self._write(node.content)
        elif node.type in ("text", "fence"):
            self._add_text(node.content.replace("<br>", " "))
        for child in node.children if node.type != "image" else ():
            self._add(child, is_emphasised or bool(style))
        if style and not is_emphasised:
            self._emphasis.append((start, len(self.text), style))

    def _add_text(self, text: str) -> None:
        done = 0
        for found in _BRACKETS.finditer(text):
            if marks := _marks(found[1], self._names):
                self._write(text[done : found.start()])
                self._marks += [(len(self.text), mark) for mark in marks]
                done = found.end()
        self._write(text[done:])

    def _write(self, text: str) -> None:
        text = "".join(filter(str.isprintable, re.sub(r"\s+", " ", text)))
        self.text += text.lstrip() if self.text[-1:] in ("", " ") else text


def _table(node: SyntaxTreeNode, caption: Statement | None, names: Collection[str]) -> Paragraph:
    """A cell that has no marks rests on those of its row's label, its column's heading and the caption."""
    head, *rows = ([_Inline(cell, names).whole() for cell in row.children] for row in node.walk() if row.type == "tr")
    shared = caption.marks if caption else ()
    # A column that holds nothing but marks gives each row's sources.
    kept = [place for place in range(len(head)) if not place or any(row[place].text for row in rows)]
    lines = []
    for row in rows:
        label = row[0]
        of_row = [*label.marks, *(mark for cell in row if not cell.text for mark in cell.marks)]
        cells = [Statement(label.text, emphasis=label.emphasis)]
        for place in kept[1:]:
            cell, column = row[place], head[place]
            around = [mark for mark in (*of_row, *column.marks, *shared) if mark != CHART and mark not in names]
            # What a row's label says is checked with each cell, also with one that is only calculated.
            for_label = [] if any(map(PASSAGE.fullmatch, cell.marks)) else filter(PASSAGE.fullmatch, label.marks)
            checked = replace(
                cell,
                marks=tuple(dict.fromkeys([*cell.marks, *for_label] if cell.marks else around)),
                claim=cell_claim(head[0].text, label.text, column.text, cell.text),
                context=" · ".join([column.text, label.text, head[0].text, caption.text if caption else ""]),
            )
            cells.append(Statement(cell.text) if cell.text in EMPTY_CELLS else checked)
        if label.text and (not any(cell.claim for cell in cells) or {*label.marks} & {*names}):
            cells[0] = replace(label, marks=tuple(dict.fromkeys(of_row)), claim=label.text)
        lines.append(tuple(cells))
    return Paragraph(
        "table",
        tuple(line for line in lines if any(cell.text for cell in line)),
        caption=caption and replace(caption, marks=tuple(mark for mark in shared if mark != CHART)),
        columns=tuple(head[place].text for place in kept),
        chart=CHART in shared,
    )


def plain(text: str) -> str:
    """One line, without Markdown, citation marks or leaked reasoning."""
    return parse(f"## {' '.join(tidied(text).split()).lstrip('#')}", (), "en")[-1].title


def label(text: str) -> str:
    """A title, which no check will see, and so may hold no address."""
    return plain(ADDRESS.sub("", plain(text))).rstrip(": ")


def require_language(texts: Sequence[str], language: Language) -> None:
    """Raises the ValueError that sends a reply back to be written in the right language."""
    text = " ".join(texts)
    if len(text.split()) >= _WORDS_TO_TELL and detect_language(text) not in (language, None):
        raise ValueError(f"all of it must be in {LANGUAGE_NAMES[language]}")
