"""The lexer, and a memoised parser for an ambiguous grammar whose rules have costs.

A pattern is a row of symbols. `a|b` is either, and `a?` is optional. The values of the capitalised
ones are passed to the rule's action, which returns None to reject the match.
"""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from rumbo.language.dates.errors import Unreadable
from rumbo.language.dates.vocabulary import Sense, Vocabulary
from rumbo.language.words import fold

_LONGEST_ENTRY = 7
_TOKEN = re.compile(
    r"""
    (?P<Stamp> \d{4}-\d\d-\d\d (?: t\d\d(?::\d\d){0,2} | [ ]\d\d:\d\d:\d\d(?![ ]?[ap]\.?m|-\d\d:\d\d:) )
               (?:[.,]\d+)? (?:z|[+-]\d\d(?::?\d\d)?)? (?![\d:])
             | \d{8}t\d{4}(?:\d\d)? (?:z|[+-]\d{4})? )
    | (?P<Region> (?:africa|america|asia|atlantic|australia|europe|indian|pacific|etc|us)
                  (?:/[a-z_]+(?:-[a-z]+)*)+ )
    | (?P<Digits> [0-9]+ )
    | [a-z]+ | \.\.+ | (?<=\d)\.(?=\d) | (?<=\d),(?=\d\d?[ ]?(?:hora|h\b))
    | [^\s.,;()'"«»¿?¡!]
    """,
    re.VERBOSE,
)
_NUMERIC_DATE = re.compile(r"(?<![\d/:.-])\d+-\d+-\d+(?![\d:.-])")
_ELIDED_CENTURY = re.compile(r"(?<=[a-z ]')(?!.*\w'(?!\w))")  # Feb '28 is never the 28th; '28 Feb' is.
_SPANISH_ORDINAL = re.compile("er|(e?r|[dtmvn])?[oa]")
_PLAIN = str.maketrans("–—−‑’‘“”°→~", "----''\"\"o--")
_OPENED = {"al": ("a", "el"), "del": ("de", "el"), ",": (".",), "...": ("..",)}


class DateToken(NamedTuple):
    text: str
    start: int
    senses: tuple[Sense, ...]
    """Those that come from its form, whatever the language."""


Lattice = list[dict[str, list[tuple[object, int]]]]
"""For each position and kind, the values that start there and where they end."""


def plain(phrase: str) -> str:
    return fold(phrase).translate(_PLAIN)


def tokenize(text: str) -> list[DateToken]:
    tokens = []
    numeric_dates = [range(*match.span()) for match in _NUMERIC_DATE.finditer(text)]
    for match in _TOKEN.finditer(text):
        word, start = match[0], match.start()
        senses = [Sense(match.lastgroup, word)] if match.lastgroup else []
        before, after = text[start - 1 : start], text[match.end() : match.end() + 1]
        if word == "-" and before.strip() and after.strip():
            senses.append(Sense("hyphen", True))
        if _SPANISH_ORDINAL.fullmatch(word) and text[:start].removesuffix(".")[-1:].isdigit():
            senses.append(Sense("th", True))  # Apart from its figure, «o» or «a» is another word.
        # Within 2031-13-01 a hyphen is never "to": that is a wrong date, not a range.
        if word == "-" and not any(start in span for span in numeric_dates):
            senses.append(Sense("dash", True))
        # Two digits are a year only if they could not be an hour, or are set apart like one.
        if match["Digits"] and len(word) == 2:
            preceding = text[:start].rstrip()
            if _ELIDED_CENTURY.match(text, start):
                senses = [Sense("Year", int(word))]
            elif int(word) > (12 if preceding.endswith(",") else 24) or preceding.endswith((" de", " del", " of")):
                senses.append(Sense("ShortYear", int(word)))
        tokens += [DateToken(part, start, tuple(senses)) for part in _OPENED.get(word, (word,))]
    return tokens


def lattice_of(tokens: list[DateToken], vocabulary: Vocabulary) -> Lattice:
    lattice: Lattice = [{} for _ in range(len(tokens) + 1)]
    texts = [token.text for token in tokens]
    for start, token in enumerate(tokens):
        for kind, value in token.senses:
            lattice[start].setdefault(kind, []).append((value, start + 1))
        for end in range(start + 1, min(start + _LONGEST_ENTRY, len(tokens)) + 1):
            for kind, value in vocabulary.senses.get(" ".join(texts[start:end]), ()):
                lattice[start].setdefault(kind, []).append((value, end))
    return lattice


def unknown_positions(lattice: Lattice) -> list[int]:
    """The tokens that no entry covers."""
    covered = {
        position
        for start, kinds in enumerate(lattice)
        for found in kinds.values()
        for _, end in found
        for position in range(start, end)
    }
    return [position for position in range(len(lattice) - 1) if position not in covered]


_MOST_MATCHES = 5_000


class PatternItem(NamedTuple):
    symbols: list[str]
    optional: bool
    kept: bool


class Rule(NamedTuple):
    steps: list[PatternItem]
    action: Callable[..., Any]
    cost: int


RULES: dict[str, list[Rule]] = {}


def rule(symbol: str, pattern: str, action: Callable[..., Any] = lambda value=True: value, cost: int = 0) -> None:
    """Among matches of equal cost, those of earlier rules are likelier."""
    steps = [PatternItem(step.rstrip("?").split("|"), step[-1] == "?", step[0].isupper()) for step in pattern.split()]
    RULES.setdefault(symbol, []).append(Rule(steps, action, cost))


class Parser:
    def __init__(self, lattice: Lattice, *, month_first: bool) -> None:
        self._lattice = lattice
        self._found: dict[tuple[str, int], dict[tuple[Any, int], int]] = {}
        self._matches = 0
        self.objection: Unreadable | None = None
        """Why some stretch, such as 25:00, was rejected; it matters if nothing else fits."""
        for position, kinds in enumerate(lattice):
            kinds["month_first" if month_first else "day_first"] = [(True, position)]

    def whole(self, symbol: str) -> list[Any]:
        """The cheapest meanings that use every token."""
        last = len(self._lattice) - 1
        costs = {value: cost for (value, end), cost in self._parse(symbol, 0).items() if end == last}
        least = min(costs.values(), default=0)
        return [value for value, cost in costs.items() if cost == least]

    def reach(self, symbol: str) -> int:
        """How many of the first tokens make sense together."""
        return max((end for _, end in self._parse(symbol, 0)), default=0)

    def _parse(self, symbol: str, start: int) -> dict[tuple[Any, int], int]:
        if (symbol, start) not in self._found:
            found = dict.fromkeys(self._lattice[start].get(symbol, ()), 0)
            for each in RULES.get(symbol, ()):
                for values, end, cost in self._match(each, start):
                    value = self._act(each, values)
                    if value is not None and cost < found.get((value, end), cost + 1):
                        found[value, end] = cost
            self._found[symbol, start] = found
        return self._found[symbol, start]

    def _match(self, each: Rule, start: int) -> list[tuple[tuple[Any, ...], int, int]]:
        states: list[tuple[tuple[Any, ...], int, int]] = [((), start, each.cost)]
        for symbols, optional, kept in each.steps:
            following = []
            for values, position, cost in states:
                for symbol in symbols:
                    for (value, end), more in self._parse(symbol, position).items():
                        following.append(((*values, value) if kept else values, end, cost + more))
                if optional:
                    following.append(((*values, None) if kept else values, position, cost))
            if not (states := following):
                break
        return states

    def _act(self, each: Rule, values: tuple[Any, ...]) -> Any:
        self._matches += 1
        if self._matches > _MOST_MATCHES:
            raise Unreadable(
                "it can be read in too many ways. Say it more simply",
                "se puede leer de demasiadas formas. Dilo de forma más sencilla",
            )
        try:
            return each.action(*values)
        except Unreadable as objection:
            self.objection = self.objection or objection
            return None
