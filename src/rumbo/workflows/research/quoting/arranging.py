"""Putting picked quotations into sections and paragraphs that read in order."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import PurePath

from rumbo.report.structure import Block
from rumbo.sources.passage import Passage
from rumbo.workflows.research.quoting.draft import Claim, Excerpt, Text
from rumbo.workflows.research.quoting.quotations import Line, Quotation
from rumbo.workflows.research.quoting.subject import is_signature

_DOMINANT_SHARE = 0.8
_QUOTATIONS_TO_SPLIT = 8
_QUOTATIONS_OF_A_SHORT_BRIEF = 15
_SLIGHT_SHARE = 0.1


def document_title(passage: Passage) -> str:
    """Without the site's name that a page's title adds to its first heading."""
    if passage.headings and passage.title.startswith(passage.headings[0]):
        return passage.headings[0]
    name = " ".join(re.split(r"[\s_-]+", PurePath(passage.source).stem))
    is_file_name = " ".join(re.split(r"[\s_-]+", passage.title)) in ("", name)
    return name[:1].upper() + name[1:] if is_file_name else passage.title


def into_sections(picked: Sequence[Quotation], most: int, others: str) -> dict[str, list[Quotation]]:
    """By title: a section for each document, or for each heading of one that dominates.

    The document of the best quotation leads a short brief, and the most quoted leads a long one.
    Documents that give little go together, under `others`.
    """
    by_document: dict[str, list[Quotation]] = defaultdict(list)
    for each in picked:
        by_document[document_title(each.passage)].append(each)
    slight = [title for title, quotations in by_document.items() if len(quotations) <= _SLIGHT_SHARE * len(picked)]
    if len(picked) > _QUOTATIONS_OF_A_SHORT_BRIEF:
        by_document = dict(sorted(by_document.items(), key=lambda pair: -len(pair[1])))
        if len(slight) > 1:
            by_document[others] = [each for title in slight for each in by_document.pop(title)]
    sections: dict[str, list[Quotation]] = defaultdict(list)
    for title, quotations in by_document.items():
        dominates = len(quotations) >= max(_QUOTATIONS_TO_SPLIT, _DOMINANT_SHARE * len(picked))
        headings = [_topical_heading(each.passage) if dominates else title for each in quotations]
        worthy = [name for name in dict.fromkeys(headings) if headings.count(name) > 1][: most - len(by_document)]
        for quotation, name in sorted(zip(quotations, headings, strict=True), key=lambda pair: pair[1] not in worthy):
            sections[name if name in worthy else title].append(quotation)
    return sections


def as_text(picked: Sequence[Quotation], title: str) -> Text:
    """Documents best first, and within each the source's own order, under the source's own headings."""
    order = list(dict.fromkeys(each.passage.source for each in picked))
    lines = sorted(
        {(each.passage, line) for each in picked for line in each.lines},
        key=lambda pair: (order.index(pair[0].source), pair[0].position, pair[1].start),
    )
    claims: list[Claim] = []
    blocks: list[Block] = []
    last_caption = title
    for (_, columns), run in groupby(lines, lambda pair: (pair[0].id, tuple(pair[1].row))):
        group = list(run)
        is_table = bool(columns) and len(group) > 1
        caption = _caption(group[0][0], names_document=len(order) > 1 and document_title(group[0][0]) != title)
        claims += [_claim(passage, line, len(blocks), is_table) for passage, line in group]
        block = Block(kind="table", columns=columns) if is_table else Block(kind="list" if columns else "paragraph")
        blocks.append(replace(block, caption="" if caption == last_caption else caption))
        last_caption = caption
    return Text(claims=tuple(claims), blocks=tuple(blocks))


def as_list(picked: Sequence[Quotation]) -> Text:
    """Each quotation apart, best first."""
    claims = [_claim(each.passage, line, block, False) for block, each in enumerate(picked) for line in each.lines]
    return Text(claims=tuple(claims), blocks=(Block(),) * len(picked))


def _claim(passage: Passage, line: Line, block: int, in_table: bool) -> Claim:
    cells = tuple(line.row.values()) if in_table else ()
    return Claim(text=line.text, quotes=(Excerpt(passage.id, line.text),), block=block, cells=cells)


def _own_headings(passage: Passage) -> list[str]:
    return [heading for heading in passage.headings if heading != document_title(passage)]


def _topical_heading(passage: Passage) -> str:
    return [document_title(passage), *(name for name in passage.headings if not is_signature(name))][-1]


def _caption(passage: Passage, names_document: bool) -> str:
    document, inner = document_title(passage), _own_headings(passage)[-1:]
    return " › ".join([document, *inner] if names_document or not inner else inner)
