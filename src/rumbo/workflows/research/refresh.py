"""Which sections' evidence has changed since a report was written, and what differs between versions."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from rumbo.messages import Message
from rumbo.report.structure import Report, Section
from rumbo.sources.passage import Passage
from rumbo.workflows.research.corpus import Searcher
from rumbo.workflows.research.plan import PlannedSection
from rumbo.workflows.shared.source import Source

_ALIKE = 0.5


@dataclass(frozen=True)
class Difference:
    """A section's cited passages that changed or are `gone`, and `new` ones among the best for its searches."""

    gone: list[Passage]
    new: list[Passage]

    @property
    def reason(self) -> Message | None:
        if names := _names(self.gone):
            return Message(
                f"Its evidence changed or is gone: {names}.", f"Sus fuentes cambiaron o ya no están: {names}."
            )
        if names := _names(self.new):
            return Message(f"There is new evidence: {names}.", f"Hay información nueva: {names}.")
        return None


def compare_evidence(
    searcher: Searcher, section: PlannedSection, asked: Sequence[str], known: Collection[str], cited: Collection[str]
) -> Difference:
    corpus, new = searcher.corpus, []
    # First, since only searching again shows what an outside MCP server still holds.
    if asked:
        leading = corpus.leading(searcher.search(section, asked).pages, asked)
        new = [passage for id, passage in leading.items() if id not in known]
    before = list(corpus.stored(cited).values())
    current = corpus.as_they_are_now(before)
    corpus.keep(current.values())  # The same words may now be on another page or line.
    return Difference([passage for passage in before if passage.id not in current], new)


def _names(passages: list[Passage]) -> str:
    return "; ".join(list(dict.fromkeys(Source.of(passage).full_name for passage in passages))[:3])


def as_next_version(report: Report, earlier: Report, reasons: Mapping[str, Message]) -> Report:
    """The report with what differs from the earlier one. If nothing does, it is still that version, with its list."""
    changes = tuple(change.in_(report.language) for change in _differences(report, earlier, reasons))
    return replace(report, version=earlier.version + bool(changes), changes=changes or earlier.changes)


def _differences(report: Report, earlier: Report, reasons: Mapping[str, Message]) -> Iterator[Message]:
    yield from _by_sentence([each.text for each in earlier.highlights], [each.text for each in report.highlights])
    before = {section.id: section for section in earlier.sections}
    for section in report.sections:
        title, old = section.title, before.pop(section.id, None)
        if old is None:
            yield Message(f"“{title}” is new.", f"«{title}» es nueva.")
        elif (title, _texts(section)) != (old.title, _texts(old)):
            why = reasons.get(section.id, Message("", ""))
            yield Message(f"“{title}” was rewritten. {why.en}".strip(), f"«{title}» se reescribió. {why.es}".strip())
            yield from _by_sentence(_texts(old), _texts(section))
    for section in before.values():
        yield Message(f"“{section.title}” was removed.", f"«{section.title}» se eliminó.")


def _by_sentence(before: Sequence[str], after: Sequence[str]) -> Iterator[Message]:
    gone = [text for text in before if text not in after]
    for new in (text for text in after if text not in before):
        likeness = {old: SequenceMatcher(None, old.split(), new.split()).ratio() for old in gone}
        old = max(gone, key=likeness.__getitem__, default=None)
        if old and likeness[old] >= _ALIKE:
            gone.remove(old)
            yield Message(f"Changed: “{old}” is now “{new}”", f"Cambia: «{old}» pasa a «{new}»")
        else:
            yield Message(f"Added: “{new}”", f"Se añade: «{new}»")
    for old in gone:
        yield Message(f"Removed: “{old}”", f"Se quita: «{old}»")


def _texts(section: Section) -> list[str]:
    return [sentence.text for sentence in section.sentences]
