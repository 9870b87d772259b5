"""The small things that people type in a plan: lengths of time, dates and names."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from rumbo.errors import RumboError
from rumbo.exchange.tables.amounts import read_length
from rumbo.language.dates import Reading, read_when
from rumbo.language.figures import read_figures
from rumbo.language.words import fold, words
from rumbo.messages import Language
from rumbo.project.records import Duration

_COUNTS = {
    word: str(number)
    for number, names in enumerate(
        [
            "one a an un una uno",
            "two dos",
            "three tres",
            "four cuatro",
            "five cinco",
            "six seis",
            "seven siete",
            "eight ocho",
            "nine nueve",
            "ten diez",
            "eleven once",
            "twelve doce",
            "thirteen trece",
            "fourteen catorce",
            "fifteen quince",
        ],
        1,
    )
    for word in names.split()
} | {"twenty": "20", "veinte": "20", "thirty": "30", "treinta": "30", "forty": "40", "cuarenta": "40"}
_ROUGHLY = re.compile(r"^(?:~|≈|about |around |approx\w*\.? |unos |unas |aprox\w*\.? )\s*| aprox\w*\.?$| approx\w*\.?$")
_WORKING = re.compile(r"\b(?:working|business|work|laborables?|habil(?:es)?|de trabajo|of work)\b ?")
_AND = re.compile(r"\s*(?:[,;/&+]|\b(?:and|or|nor|y|e|o|u|ni)\s)\s*")
_PARTICLES = ("de", "del", "la", "van", "von", "da")
_SELF = ("me", "i", "yo", "myself")


@dataclass(frozen=True)
class Reader:
    """`language` is the plan's, and `dates` the one that settles 3/4. `people` are the project's names."""

    now: datetime
    language: Language
    dates: Language
    country: str | None = None
    people: Sequence[str] = ()
    me: str | None = None

    def when(self, phrase: str) -> Reading | None:
        phrase = phrase.strip(" .,")
        if not phrase or phrase.isdigit():
            return None
        try:
            reading = read_when(phrase, now=self.now, language=self.dates, country=self.country)
        except RumboError:
            return None
        return None if reading.repeat else reading

    def days(self, phrase: str) -> tuple[date, date] | None:
        """The first and the last day that the phrase touches."""
        if (reading := self.when(phrase)) is None:
            return None
        last = max(reading.start, (reading.end or reading.start) - timedelta(microseconds=1))
        return reading.start.date(), last.date()

    def knowing(self, names: Iterable[str]) -> "Reader":
        """With more people, who may not be in the project yet."""
        return replace(self, people=[*self.people, *dict.fromkeys(name for name in names if not self.knows(name))])

    def knows(self, name: str) -> bool:
        given = set(words(name))
        return bool(given) and any(given <= set(words(each)) for each in self.people)

    def names(self, text: str, *, any_case: bool = False) -> tuple[str, ...]:
        """The people in "Ana, Luis y Eva"; none unless every one is known, or looks like a name."""
        text = text.strip(" .")
        parts = [text] if self.knows(text) else [part for part in _AND.split(text) if part]
        found = [self.me or "" if fold(part) in _SELF else part.removeprefix("@") for part in parts]
        are_names = all(self.knows(name) or _is_like_a_name(name, any_case) for name in found)
        return tuple(dict.fromkeys(found)) if are_names else ()


def _is_like_a_name(text: str, any_case: bool) -> bool:
    parts = text.split()
    are_words = all(re.fullmatch(r"[^\W\d_][\w'’.-]*", part) for part in parts)
    are_capitalised = all(part[0].isupper() or (index and part in _PARTICLES) for index, part in enumerate(parts))
    return 0 < len(parts) <= 4 and are_words and (any_case or are_capitalised)


def length_in(text: str) -> Duration | None:
    """ "3d", "two weeks", «medio día» or "2-3 days", of which the longer counts. A bare number is not one."""
    text = _WORKING.sub("", _ROUGHLY.sub("", fold(text).strip(" .?"))).strip()
    text = re.sub(r"^(?:half an?|half|medi[oa]|½|1/2)[ -]?", "0.5 ", text)
    text = re.sub(r"^[a-z]+(?=[ -])", lambda found: _COUNTS.get(found[0], found[0]), text)
    text = re.sub(r"^[\d.,]+\s*(?:-|–|to|a|or|o)\s*(?=\d)", "", text)
    text = re.sub(r"^(\d+) ([a-z]+) (?:y medi[oa]|and a half)$", r"\1.5 \2", text)
    text = re.sub(r"(?<=\d)-(?=[a-z])", " ", text).replace("jornada", "dia")
    if number := re.match(r"\d[\d.,]*\d", text):
        figures = read_figures(number[0], "en" if re.search("hour|day|week|month", text) else "es")
        text = f"{figures[0].value:f}{text[number.end() :]}" if figures and figures[0].value else text
    return read_length(text, "") if len(text) < 40 and ":" not in text else None
