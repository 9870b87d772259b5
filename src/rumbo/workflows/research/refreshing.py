"""Which sections' evidence has changed since a report was written, and what differs between versions."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from rumbo.messages import Message
from rumbo.report.structure import Report, Section
from rumbo.sources.passage import Passage
from rumbo.workflows.research.author import Author, Revision
from rumbo.workflows.research.draft import Draft
from rumbo.workflows.research.plan import Plan
from rumbo.workflows.research.shelves import Shelves
from rumbo.workflows.research.steps import SectionSteps
from rumbo.workflows.source import Source


def what_changed(
    plan: Plan, drafts: Mapping[str, Draft], steps: Mapping[str, SectionSteps], author: Author
) -> Revision:
    reasons: dict[str, Message] = {}
    all_new: set[str] = set()
    for id, each in steps.items():
        # In this order, since only searching again shows what an outside MCP server still holds.
        new, gone = _new(drafts[id], each), _gone(drafts[id], each.shelves)
        all_new.update(passage.id for passage in new)
        if names := _names(gone):
            reasons[id] = Message(
                f"Its evidence changed or is gone: {names}.", f"Sus fuentes cambiaron o ya no están: {names}."
            )
        elif names := _names(new):
            reasons[id] = Message(f"There is new evidence: {names}.", f"Hay información nueva: {names}.")
    added = author.sections_for(plan, all_new)
    return replace(Revision.of(plan, plan.sections, added, dict.fromkeys(reasons, ""), {}), reasons=reasons)


def _gone(draft: Draft, shelves: Shelves) -> list[Passage]:
    cited = list(shelves.stored(draft.cited).values())
    current = shelves.as_they_are_now(cited)
    shelves.keep(current.values())  # The same words may now be on another page or line.
    return [passage for passage in cited if passage.id not in current]


def _new(draft: Draft, steps: SectionSteps) -> list[Passage]:
    again = steps.search(Draft(round=1, queries=draft.asked))
    leading = steps.shelves.leading(again.pages, draft.asked)
    return [passage for id, passage in leading.items() if id not in (*draft.seen, *draft.considered)]


def _names(passages: list[Passage]) -> str:
    return "; ".join(list(dict.fromkeys(Source.of(passage).full_name for passage in passages))[:3])


def as_next_version(report: Report, earlier: Report, reasons: Mapping[str, Message]) -> Report:
    """The report with what differs from the earlier one. If nothing does, it is still that version, with its list."""
    changes = tuple(change.in_(report.language) for change in _differences(report, earlier, reasons))
    return replace(report, version=earlier.version + bool(changes), changes=changes or earlier.changes)


def _differences(report: Report, earlier: Report, reasons: Mapping[str, Message]) -> Iterator[Message]:
    before = {section.id: section for section in earlier.sections}
    for section in report.sections:
        title, old = section.title, before.pop(section.id, None)
        if old is None:
            yield Message(f"“{title}” is new.", f"«{title}» es nueva.")
        elif (title, _texts(section)) != (old.title, _texts(old)):
            added, removed = (
                len({*_texts(section)} - {*_texts(old)}),
                len({*_texts(old)} - {*_texts(section)}),
            )
            why = reasons.get(section.id, Message("", ""))
            yield Message(
                f"“{title}” was rewritten (sentences added: {added}, removed: {removed}). {why.en}".strip(),
                f"«{title}» se reescribió (frases añadidas: {added}, quitadas: {removed}). {why.es}".strip(),
            )
    for section in before.values():
        yield Message(f"“{section.title}” was removed.", f"«{section.title}» se eliminó.")


def _texts(section: Section) -> list[str]:
    return [sentence.text for sentence in section.sentences]
