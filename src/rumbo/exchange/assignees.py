"""The people in a cell that someone typed: "Kim/Lee", "Ana y Luis", "Smith, John", "Everyone"."""

import re
from collections.abc import Iterable

from rumbo.exchange.references import AND, References
from rumbo.exchange.vocabulary import plain

_EVERYONE = re.compile(
    r"every(?:one|body)|any(?:one|body)|all(?: of us| staff| hands)?|(?:the |whole |the whole )?team|"
    r"tod[oa]s|todo el (?:equipo|mundo)|(?:el )?equipo|cualquiera|various|varios"
)
# Given names that are seldom surnames: "Ana, Luis" is not Luis Ana.
_GIVEN_NAMES = re.compile(
    r"alba|alberto|alejandr[oa]|alex|alice|alicia|amy|ann?a|andrea|andres|andrew|anne?|antonio|beatriz|ben|bob|carla|"
    r"carlos|carmen|carol|chris|clara|claudia|cristina|dan|dana|daniel|david|diego|elena|eli|emily|emma|eva|fernando|"
    r"fran|francisco|hugo|ines|irene|isabel|jack|jane|javier|jennifer|joan|joe|john|jorge|jose|juan|julia|kate|laura|"
    r"lisa|lucia|luis|manuel|maria|mark|marta|mary|michael|miguel|mike|nuria|olivia|pablo|paul|paula|pedro|peter|"
    r"pilar|raul|robert|rosa|sam|sarah?|sergio|sofia|steve|susan|tom"
)


class TypedNames:
    """Reads a column's cells by the project's people and by each other."""

    def __init__(self, names: References, column: Iterable[str]) -> None:
        self._names = names
        cells = set(column)
        pairs = [pair for cell in cells if (pair := _pair(cell))]
        self._alone = {plain(part) for cell in cells if not _pair(cell) for part in _parts(cell)}
        verdicts = [self._is_one(pair) for pair in pairs]
        swapped = {plain(first) for first, _ in pairs} & {plain(second) for _, second in pairs}
        has_only_pairs = len(pairs) > 1 and all(_pair(cell) or _EVERYONE.fullmatch(plain(cell)) for cell in cells)
        self._has_surnames_first = not swapped and False not in verdicts and (has_only_pairs or True in verdicts)
        # Decided before any row adds a person, so that the order of the rows decides nothing.
        self._people = {cell: self._read(cell) for cell in sorted(cells)}

    def __getitem__(self, cell: str) -> list[str]:
        return self._people[cell]

    def _read(self, cell: str) -> list[str]:
        note = self._names.omissions.note
        if not (pair := _pair(cell)):
            people = [cell] if self._names.meant_by(cell) else _parts(cell)
            groups = [each for each in people if _EVERYONE.fullmatch(plain(each)) and not self._names.meant_by(each)]
            for group in groups:
                note("Not a person, so assigned to nobody", "No es una persona, y no se asigna a nadie", group)
            return [each for each in people if each not in groups]
        if (is_one := self._is_one(pair)) is None:
            is_one = self._has_surnames_first and not _GIVEN_NAMES.fullmatch(plain(pair[0]).partition(" ")[0])
            if is_one:
                note("Read as one person, surname first", "Se lee como una persona, con el apellido delante", cell)
            else:
                note(
                    "Read as two people. If it is one, add that person first, or write the name with no comma",
                    "Se lee como dos personas. Si es una, añádela antes o escribe su nombre sin coma",
                    cell,
                )
        return [", ".join(pair)] if is_one else [name for part in pair for name in self._read(part)]

    def _is_one(self, pair: tuple[str, str]) -> bool | None:
        whole, parts = self._names.meant_by(", ".join(pair)), [self._names.meant_by(part) for part in pair]
        if whole and not all(any(each not in whole for each in part) for part in parts):
            return True
        if whole and any(plain(each.name) == plain(" ".join(pair)) and "," in each.name for each in whole):
            return True
        is_known = [plain(part) in self._alone or bool(meant) for part, meant in zip(pair, parts, strict=True)]
        # A lone "John" says little of "Smith, John"; a lone "Smith" is someone else than John.
        is_second_enough = plain(pair[1]) in self._alone
        are_full_names = all(" " in part for part in pair) and _GIVEN_NAMES.fullmatch(plain(pair[0]).partition(" ")[0])
        if is_known[0] or is_second_enough or are_full_names or any(map(_EVERYONE.fullmatch, map(plain, pair))):
            return False
        return None


def _pair(cell: str) -> tuple[str, str] | None:
    first, comma, second = (part.strip() for part in cell.partition(","))
    return (first, second) if comma and first and second and "," not in second else None


def _parts(cell: str) -> list[str]:
    """A slash parts names, but not letters, as in "I/O team" or "R&D"."""
    pieces = (piece for part in AND.split(cell) for piece in re.split(r"(?<=\w\w)\s*[/&+]\s*(?=\w\w)", part))
    return [piece.strip() for piece in pieces if piece.strip()]
