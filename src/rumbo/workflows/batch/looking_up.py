"""Filling in a row with no model: each column gets the sentence or the field that has its words."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from rumbo.language.sentences import split_sentences
from rumbo.language.words import terms, words
from rumbo.messages import Language, Message
from rumbo.sources.passage import Passage
from rumbo.workflows.batch.items import Content
from rumbo.workflows.batch.plan import Column
from rumbo.workflows.batch.table import Cell

_FIELD = re.compile(r"(?:^|; )([^:;\n]{1,80}): (.+?)(?=; [^:;\n]{1,80}: |$)", re.MULTILINE)
_A_FIELD = (2,)


def look_up(column: Column, content: Content, language: Language) -> Cell:
    if (name := _field_for(column, content.fields)) in content.filled:
        return Cell("quoted", content.filled[name], f"{name}: {content.filled[name]}")
    matches = list(_matches(column, content.passages))
    _, best = max(matches, key=lambda match: match[0], default=((), Cell("not_found")))
    if (count := len({cell.value for rank, cell in matches if rank == _A_FIELD})) > 1:
        doubt = Message(
            f"This is the first of {count} different values. To have each row of a table, use --by row.",
            f"Es el primero de {count} valores distintos. Para tener cada fila de una tabla, usa --by row.",
        )
        return replace(best, warning=doubt.in_(language))
    return best


def _field_for(column: Column, names: Collection[str]) -> str | None:
    """The field of that name, or the only one that ends in it, as a heading under a band does: "Details Task"."""
    wanted = words(column.name)
    ending = [name for name in names if wanted and words(name)[-len(wanted) :] == wanted]
    exact = [name for name in names if words(name) == wanted]
    return exact[0] if exact else ending[0] if len(ending) == 1 else None


def _matches(column: Column, passages: Sequence[Passage]) -> Iterator[tuple[tuple[int, ...], Cell]]:
    """Best is a field of that name; then the sentence with most of the words, and with a figure."""
    languages = {passage.language for passage in passages}
    names_in = {each: [set(terms(name, each)) for name in (column.name, *column.keywords)] for each in languages}
    for passage in passages:
        language, locator = passage.language, passage.locator or None
        for field in _FIELD.finditer(passage.text):
            if words(field[1]) == words(column.name):
                yield _A_FIELD, Cell("quoted", field[2], f"{field[1]}: {field[2]}", locator)
        heading = set(terms(" ".join(passage.headings[-1:]), language))
        whole = heading.union(terms(passage.text, language))
        names = names_in[language]
        if not any(name <= whole for name in names):  # Most are spared being split into sentences.
            continue
        for sentence in split_sentences(passage.text, language):
            own = set(terms(sentence, language))
            if any(name and name <= own | heading for name in names):
                rank = (1, len(set().union(*names) & own), any(map(str.isdigit, sentence)))
                yield rank, Cell("quoted", sentence, sentence, locator)
