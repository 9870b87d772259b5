"""A report as Markdown that also reads well raw."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from rumbo.report.chart import Chart
from rumbo.report.layout import answer_parts, compose, on_paper
from rumbo.report.pieces import (
    Claim,
    Disagreement,
    ItemList,
    Note,
    Part,
    Piece,
    Prose,
    Reference,
    References,
    ReportLayout,
    Subheading,
    TableLayout,
)
from rumbo.report.structure import Report

BAR_LENGTH = 30
PADDED_CELL = 40

# Only what CommonMark or GitHub would read as markup: snake_case, 2 * 3, <5 km, R&D and $40 stay as typed.
_MARKUP = re.compile(
    r"""(?P<harmless> (?<=[^\W_])_+(?=[^\W_]) | (?<=[ ])[*_](?=[ ]) )
    | [`*_]
    | \\(?![\w ]) | \\(?=_)
    | (?<![ ])~ | ~(?=~)
    | (?<=\S)\$(?!\d)
    | <(?=[A-Za-z/!?]|[^\s<]*@)
    | &(?=\#?\w+;)
    | (?<=\])\(
    | ^[\[\#>+-]
    | (?<=[ ])\#(?=\#*$)""",
    re.VERBOSE,
)
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")
_NEGATIVE = re.compile(r"[+-]\d")


def render_markdown(report: Report, width: int | None = None) -> str:
    """A table that would not fit in `width` characters is cut into several."""
    edition = compose(report, quotes_inputs=False)
    edition = on_paper(edition, width) if width else edition
    return "\n\n".join(filter(None, _paragraphs(edition))) + "\n"


def answer_markdown(answer: Report) -> str:
    return "\n\n".join(filter(None, (each for part in answer_parts(answer) for each in _part(part)))) + "\n"


def _escape(text: str) -> str:
    escaped = _MARKUP.sub(lambda match: match["harmless"] or "\\" + match[0], text)
    return escaped[1:] if _NEGATIVE.match(text) else _LIST_NUMBER.sub(r"\1\\\2", escaped)


def _marked(text: str, mark: str) -> str:
    return text and f"{mark}{_escape(text)}{mark}"


def _link(text: str, target: str) -> str:
    label = re.sub(r"\\.|([\[\]])", lambda match: "\\" + match[1] if match[1] else match[0], _escape(text))
    target = re.sub(r"[()]|&(?=#?\w+;)", r"\\\g<0>", target)
    return f"[{label}]({target})"


def _paragraphs(edition: ReportLayout) -> Iterator[str]:
    yield f"# {_escape(edition.title)}"
    yield _escape(edition.subtitle)
    yield _marked(f"{edition.label} · {edition.dateline}".strip(), "*")
    yield _escape(edition.notice)
    if edition.summary:
        yield from _part(edition.summary)
    if edition.highlights:
        lines = "\n\n".join(_piece(edition.highlights)).split("\n")
        yield "\n".join(f"> {line}".rstrip() for line in lines)
    for part in edition.parts:
        yield from _part(part)


def _part(part: Part) -> Iterator[str]:
    yield f"## {_escape(part.title)}"
    for piece in part.pieces:
        yield from _piece(piece)


def _piece(piece: Piece) -> Iterator[str]:
    match piece:
        case Subheading():
            yield f"### {_escape(piece.text)}"
        case Prose():
            yield from _prose(piece)
        case TableLayout():
            yield _marked(piece.caption, "**")
            rows = [[_escape(column.title) for column in piece.columns], *([*map(_claim, row)] for row in piece.rows)]
            yield _grid(rows, [column.numeric for column in piece.columns])
            yield f"{_claim(piece.source) if piece.source else ''} {_marked(piece.note, '*')}".strip()
            yield from map(_chart, piece.charts)
        case Disagreement():
            yield _marked(piece.caption, "**")
            for sides in piece.rows:
                origins = [_escape(side.origin) for side in sides]
                yield _grid([origins, [_claim(side.claim) for side in sides]], [False] * len(sides))
        case Note():
            yield _marked(piece.text, "*")
        case ItemList(kind="facts"):
            yield _bullets(f"**{item.text}:** {_escape(item.detail)}" for item in piece.items)
        case ItemList():
            yield _bullets(" — ".join(map(_escape, filter(None, (i.text, i.detail)))) for i in piece.items)
        case References():
            yield "\n".join(map(_reference, piece.entries))


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def _prose(piece: Prose) -> Iterator[str]:
    yield _marked(piece.caption, "**")
    items = [" ".join(filter(None, map(_claim, item))) for item in piece.items]
    if piece.kind == "numbered":
        yield "\n".join(f"{number}. {item}" for number, item in enumerate(items, 1))
    else:
        yield _bullets(items) if piece.kind == "list" else items[0]
    yield _marked(piece.note, "*")


def _claim(claim: Claim) -> str:
    runs = [(style, "".join(it.text for it in spans)) for style, spans in groupby(claim.spans, lambda it: it.style)]
    texts = ["", *(text for _, text in runs), ""]
    styled = (_styled(text, style, texts[place][-1:], texts[place + 2][:1]) for place, (style, text) in enumerate(runs))
    return f"{''.join(styled)} {''.join(mark.text for mark in claim.marks)}".strip()


def _styled(text: str, style: str | None, before: str, after: str) -> str:
    core = text.strip()
    if style is None or not core:
        return _escape(text)
    start, _, end = text.partition(core)
    if style == "code":
        fence, pad = "`" * (1 + max(map(len, re.findall("`*", core)))), " " * ("`" in core)
        return f"{start}{fence}{pad}{core}{pad}{fence}{end}"
    # CommonMark prints the asterisks that stand between a letter and a punctuation mark.
    if any(
        outer.isalnum() and not inner.isalnum()
        for outer, inner in ((start or before, core[0]), (end or after, core[-1]))
    ):
        return _escape(text)
    return f"{start}{_marked(core, '**' if style == 'bold' else '*')}{end}"


def _grid(rows: Sequence[Sequence[str]], numeric: Sequence[bool]) -> str:
    cells = [[cell.replace("|", "\\|") for cell in row] for row in rows]
    widths = [min(PADDED_CELL, max(3, *map(len, column))) for column in zip(*cells, strict=True)]
    columns = list(zip(widths, numeric, strict=True))
    cells.insert(1, ["-" * (width - 1) + (":" if right else "-") for width, right in columns])
    padded = (
        (c.rjust(width) if right else c.ljust(width) for c, (width, right) in zip(row, columns, strict=True))
        for row in cells
    )
    return "\n".join(f"| {' | '.join(row)} |" for row in padded)


def _chart(chart: Chart) -> str:
    """An indented block, inside which nothing is markup."""
    width = max(len(bar.label) for bar in chart.bars)
    lines = [chart.title] if chart.title else []
    for bar in chart.bars:
        start, end = round(bar.start * BAR_LENGTH), round((bar.start + bar.length) * BAR_LENGTH)
        lines.append(f"{bar.label:<{width}}  {' ' * start}{'█' * (end - start)} {bar.figure}")
    return "\n".join(f"    {line}" for line in lines)


def _reference(entry: Reference) -> str:
    title = _link(entry.title, entry.link) if entry.link else _escape(entry.title)
    details = (entry.date, "" if entry.link else entry.address, entry.cited)
    return f"{entry.number}. " + " · ".join([title, *map(_escape, filter(None, details))])
