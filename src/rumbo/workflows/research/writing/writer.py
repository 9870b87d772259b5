"""The model as writer."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from rumbo.evidence.extracts import Extract, choose_extracts
from rumbo.language.sentences import split_sentences
from rumbo.report.structure import Block
from rumbo.sources.passage import Passage, Searchable
from rumbo.workflows.prompts import Prompt, ask_about
from rumbo.workflows.research.author import Commission
from rumbo.workflows.research.draft import Claim, Draft, Excerpt, Text
from rumbo.workflows.research.writing import schemas
from rumbo.workflows.research.writing.desk import Desk
from rumbo.workflows.research.writing.tidying import as_missing, is_sentence, label, plain
from rumbo.workflows.source import Source, by_document, numbered

CLOSING_WORDS = 110
_LEAST_WORDS_A_GAP, _MOST_WORDS_A_GAP = 20, 35


@dataclass(frozen=True)
class Exhibit:
    """What a writer can cite: a passage, or a checked sentence standing for its own evidence.

    If not all fit the window, those of highest `rank` are left out.
    """

    source: Source
    evidence: tuple[Excerpt, ...]
    rank: int = 0


class Writer:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._language = desk.request.language

    def evidence_tokens(self) -> int:
        return min(self._desk.request.effort.evidence_tokens, self._desk.gateway.room("writer", 0) // 3)

    def choose(self, commission: Commission, shelves: Sequence[Searchable], draft: Draft) -> list[Extract]:
        if draft.round > 1:
            read = {id for id, part in draft.shown.items() if not part}
            return choose_extracts(shelves, draft.queries, self.evidence_tokens() // 3, exclude=read)
        section = commission.section
        queries = [*draft.queries, f"{section.title} {section.description}"]
        return choose_extracts(shelves, queries, self.evidence_tokens())

    def write(self, commission: Commission, passages: Sequence[Passage], draft: Draft) -> Text:
        """A sentence cites its whole passage, so it is checked against what the writer was not shown too."""
        exhibits = [Exhibit(Source.of(each, draft.shown[each.id]), (Excerpt(each.id),)) for each in passages]
        words = self._desk.section_words
        if draft.standing:
            # What the section has left of its length, and at least a short sentence for each gap.
            left, gaps = words - sum(len(claim.text.split()) for claim in draft.standing), len(draft.missing) or 3
            words = min(max(left, _LEAST_WORDS_A_GAP * gaps), _MOST_WORDS_A_GAP * gaps)
        others = [each.title for each in commission.plan.researched if each.id != commission.section.id]
        return self._compose(commission, exhibits, words, draft, others=others, gaps=[])

    def write_from(self, commission: Commission) -> Text:
        finished = commission.finished
        exhibits = [
            Exhibit(Source(commission.plan.section(id).title, claim.text), claim.quotes, rank)
            for id, draft in finished.items()
            for rank, claim in enumerate(draft.claims)
            if claim.is_likely_to_stand
        ]
        gaps = [gap for draft in finished.values() for gap in _open_gaps(draft)][:6]
        return self._compose(commission, exhibits, CLOSING_WORDS, Draft(), others=[], gaps=gaps)

    def mend(self, commission: Commission, failed: Sequence[Claim]) -> list[Claim]:
        sentences = [claim for claim in failed if not claim.cells]  # A row is dropped, not reworded.
        mended: dict[Claim, Claim] = {}
        while rest := [claim for claim in sentences if claim not in mended]:
            mended |= self._rewrite(commission, rest)
        return [mended.get(claim, claim) for claim in failed]

    def _rewrite(self, commission: Commission, failed: Sequence[Claim]) -> dict[Claim, Claim]:
        excerpts = [excerpt for claim in failed for excerpt in claim.evidence]
        source_of = dict(zip(excerpts, self._desk.sources(excerpts), strict=True))

        def ids_for(claims: Sequence[Claim]) -> dict[Excerpt, str]:
            return numbered(excerpt for claim in claims for excerpt in claim.evidence)

        def names_for(claims: Sequence[Claim]) -> list[str]:
            return [f"sentence_{number}" for number in range(1, len(claims) + 1)]

        def prompt_for(claims: Sequence[Claim]) -> Prompt:
            ids = ids_for(claims)
            return self._desk.prompt(
                "mend",
                documents=by_document((source_of[excerpt], id) for excerpt, id in ids.items()),
                sentences=[
                    {
                        "id": name,
                        "text": each.text,
                        "cites": [ids[e] for e in each.evidence],
                        "problem": each.reason,
                    }
                    for name, each in zip(names_for(claims), claims, strict=True)
                ],
            )

        reply, shown = ask_about(
            self._desk.gateway,
            "writer",
            failed,
            prompt_for,
            lambda claims: schemas.mending_schema(list(ids_for(claims).values()), names_for(claims)),
            step=f"rewrite: {commission.section.title}",
            output_tokens=150 + 120 * len(failed),
        )
        evidence = {id: (excerpt,) for excerpt, id in ids_for(shown).items()}
        mended = {}
        for claim, new in zip(shown, reply.model_dump().values(), strict=True):
            text, cited = plain(new["text"]), _cited(new["sources"], evidence)
            unchanged = (text, cited) == (claim.text, claim.evidence)
            mended[claim] = claim if not text or unchanged else Claim(text=text, evidence=cited, block=claim.block)
        return mended

    def _compose(
        self,
        commission: Commission,
        exhibits: Sequence[Exhibit],
        words: int,
        draft: Draft,
        **notes: Sequence[str],
    ) -> Text:
        section = commission.section
        tables = section.research and not draft.standing and not self._desk.is_small("writer")
        reply, shown = ask_about(
            self._desk.gateway,
            "writer",
            sorted(numbered(exhibits).items(), key=lambda pair: pair[0].rank),
            lambda some: self._desk.prompt(
                "write",
                documents=by_document((exhibit.source, id) for exhibit, id in some),
                section=section,
                words=words,
                tables=tables,
                instruction=commission.instruction,
                earlier=commission.earlier,
                written=[claim.text for claim in draft.standing],
                missing=[each.question for each in draft.missing],
                **notes,
            ),
            lambda some: schemas.text_schema(
                [id for _, id in some],
                is_small=self._desk.is_small("writer"),
                table=tables,
                research=section.research,
            ),
            step=f"write: {section.title}",
            output_tokens=500 + 5 * words,
        )
        return self._text(reply.model_dump(), {id: exhibit.evidence for exhibit, id in shown})

    def _text(self, reply: dict[str, Any], evidence: Mapping[str, tuple[Excerpt, ...]]) -> Text:
        claims = [
            Claim(text=text, evidence=_cited(sentence["sources"], evidence), block=block)
            for block, paragraph in enumerate(reply["paragraphs"])
            for sentence in paragraph
            for text in split_sentences(plain(sentence["text"]), self._language)
            if is_sentence(text)
        ]
        blocks = [Block()] * len(reply["paragraphs"])
        if table := reply.get("table"):
            columns = tuple(map(plain, table["columns"]))
            claims += _rows(columns, table["rows"], evidence, block=len(blocks))
            blocks.append(Block(kind="table", caption=label(table["caption"]), columns=columns))
        missing = map(as_missing, reply.get("unanswered", []))
        return Text(claims=tuple(claims), blocks=tuple(blocks), missing=tuple(missing))


def _open_gaps(draft: Draft) -> list[str]:
    """What the grader missed is out of date once more has been written."""
    return replace(draft, missing=()).gaps if draft.is_pending else draft.gaps


def _cited(ids: Sequence[str], evidence: Mapping[str, tuple[Excerpt, ...]]) -> tuple[Excerpt, ...]:
    return tuple(dict.fromkeys(excerpt for id in ids for excerpt in evidence.get(id, ())))


def _rows(
    columns: Sequence[str], rows: Sequence[Any], evidence: Mapping[str, tuple[Excerpt, ...]], block: int
) -> Iterator[Claim]:
    for row in rows:
        cells = tuple(plain(cell) for cell, _ in zip([*row["cells"], *[""] * len(columns)], columns, strict=False))
        text = "; ".join(f"{column}: {cell}" for column, cell in zip(columns, cells, strict=True) if cell)
        if text:
            yield Claim(text=text, cells=cells, evidence=_cited(row["sources"], evidence), block=block)
