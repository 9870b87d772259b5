"""Laying out a brief: its stored sections, their paragraphs, and the quotations that open and close it."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby
from pathlib import PurePath

from rumbo.report.structure import Block, Role
from rumbo.sources.passage import Passage
from rumbo.workflows.research.plan import PlannedSection
from rumbo.workflows.research.quoting.quotations import PassageLine, Quotation
from rumbo.workflows.research.quoting.scoring import VERDICT, Scored
from rumbo.workflows.research.quoting.subject import Subject, is_signature, terms_of_headings

_DOMINANT_SHARE = 0.8
_QUOTATIONS_TO_SPLIT = 8
_QUOTATIONS_OF_A_SHORT_BRIEF = 15
_SLIGHT_SHARE = 0.1


@dataclass(frozen=True)
class Excerpt:
    """A stretch of a stored passage."""

    passage: str
    quote: str = ""


@dataclass(frozen=True, kw_only=True)
class QuotedClaim:
    """A sentence or a row, with the words that it quotes. Stored drafts by a model have other states too."""

    text: str
    quotes: tuple[Excerpt, ...] = ()
    block: int = 0
    cells: tuple[str, ...] = ()
    state: str = "quoted"


@dataclass(frozen=True, kw_only=True)
class Text:
    """A claim's `block` indexes `blocks`."""

    claims: tuple[QuotedClaim, ...] = ()
    blocks: tuple[Block, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Draft(Text):
    """`shown` has the passages that it was chosen from, and `considered` the best matches of the searches `asked`.

    `faults` are mishaps that the report must state.
    """

    asked: tuple[str, ...] = ()
    pages: tuple[str, ...] = ()
    shown: dict[str, str] = field(default_factory=dict)
    considered: tuple[str, ...] = ()
    faults: tuple[str, ...] = ()

    @property
    def standing(self) -> list[QuotedClaim]:
        return [claim for claim in self.claims if claim.state in ("quoted", "passed")]

    @property
    def cited(self) -> list[str]:
        return list(dict.fromkeys(quote.passage for claim in self.standing for quote in claim.quotes))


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
    claims: list[QuotedClaim] = []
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


def _claim(passage: Passage, line: PassageLine, block: int, in_table: bool) -> QuotedClaim:
    cells = tuple(line.row.values()) if in_table else ()
    return QuotedClaim(text=line.text, quotes=(Excerpt(passage.id, line.text),), block=block, cells=cells)


def _own_headings(passage: Passage) -> list[str]:
    return [heading for heading in passage.headings if heading != document_title(passage)]


def _topical_heading(passage: Passage) -> str:
    return [document_title(passage), *(name for name in passage.headings if not is_signature(name))][-1]


def _caption(passage: Passage, names_document: bool) -> str:
    document, inner = document_title(passage), _own_headings(passage)[-1:]
    return " › ".join([document, *inner] if names_document or not inner else inner)


def share_out(
    closing: Sequence[PlannedSection], scored: Sequence[Scored], quoted: Mapping[str, set[str]], most: int
) -> dict[str, list[Quotation]]:
    """Each closing section gets whole quotations, from different sections, none of which is left empty."""
    left = {id: set(texts) for id, texts in quoted.items()}
    needed = {line.text for each in scored for line in each.quotation.lines[:-1] if _owner(each.quotation, quoted)}
    shares: dict[str, list[Quotation]] = {section.id: [] for section in closing}
    for turn in range(most):
        for section in sorted(closing, key=lambda each: each.role != "summary"):
            drawn_on = {_owner(each, quoted) for each in shares[section.id]}
            ranked = sorted(scored, key=partial(_worth, section.role), reverse=True)
            for quotation in (each.quotation for each in ranked if turn == 0 or section.role == "summary"):
                owner = _owner(quotation, left)
                texts = {line.text for line in quotation.lines}
                movable = quotation.line.text not in needed and not quotation.line.row
                if owner and owner not in drawn_on and movable and left[owner] - texts:
                    left[owner] -= texts
                    shares[section.id].append(quotation)
                    break
    return shares


def _owner(quotation: Quotation, quoted: Mapping[str, set[str]]) -> str | None:
    return next((id for id, texts in quoted.items() if all(line.text in texts for line in quotation.lines)), None)


def _worth(role: Role, scored: Scored) -> float:
    """A verdict suits a conclusion best, and a summary well."""
    is_verdict = VERDICT.search(scored.quotation.line.text)
    stands_alone = 0.3 + scored.directness
    return scored.score * stands_alone * ({"summary": 1.5, "conclusion": 4}.get(role, 1) if is_verdict else 1)


def opening(topic: Subject, scored: Sequence[Scored], left_out: Collection[str]) -> list[Quotation]:
    """For an introduction: how the most fitting document begins."""
    fresh = [
        each
        for each in scored
        if each.quotation.rank < 4
        and each.quotation.passage.position < 2
        and len(each.quotation.passage.headings) < 2
        and each.quotation.fluency > 0.7
        and not any(line.text in left_out for line in each.quotation.lines)
    ]

    def fits(each: Scored) -> float:
        passage = each.quotation.passage
        return topic.purity(terms_of_headings(passage, [document_title(passage)]), passage.language)

    fresh.sort(key=fits, reverse=True)
    return [each.quotation for each in fresh if each.quotation.passage == fresh[0].quotation.passage][:2]
