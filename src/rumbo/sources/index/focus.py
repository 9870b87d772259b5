"""Which documents a question is about, by the company, title, year or quarter that it names."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import NamedTuple

import msgspec

from rumbo.language.words import STOP_WORDS, words
from rumbo.sources.index.entry import name_of
from rumbo.sources.index.query import capitalised_in, with_plain_periods

# What a passage's score is multiplied by, in a document that the question does not name, and in one of another period.
_UNNAMED = 0.45
_BESIDE_LONG_ONES = 0.2
_LONG = 50
_EARLIER_YEAR_ASKED = 0.85
_LATER = 0.75
_OTHER_PERIOD = 0.55
_OTHER_KIND = 0.85
# Accounts repeat the figures of the years just before.
_YEARS_COMPARED = 2
_LONGEST_NAME = 12

_YEAR = re.compile(r"(?:19|20)\d\d")
_KIND = re.compile(r"\b(?:q[1-4]|h[12]|10 ?[kq]|8 ?k|20 ?f)\b")
_LEGAL_FORMS = frozenset(
    "inc incorporated corp corporation company co plc ltd limited llc lp group holdings gmbh ag nv sa sl s a l".split()  # noqa: SIM905
)
_LITTLE = STOP_WORDS["en"] | STOP_WORDS["es"]


class DocumentIdentity(msgspec.Struct, array_like=True, frozen=True):
    """What a question may call a document. Names are folded, and have no spaces: "Best Buy" is BESTBUY_2019.pdf."""

    names: tuple[str, ...] = ()
    """They name it however they are typed."""
    ordinary: tuple[str, ...] = ()
    """They are ordinary words too, and name it only with a capital."""
    years: tuple[int, ...] = ()
    kinds: tuple[str, ...] = ()


def identity_of(source: str, title: str, text: str) -> DocumentIdentity:
    """By its title, its file's name and its folder's. `text` shows which of their words are proper names."""
    path = PurePath(source)
    filed = words(with_plain_periods(re.sub(r"_|(?<=\d{4})(?=[^\W\d])|(?<=[^\W\d]{3})(?=\d{4})", " ", path.stem)))
    folder = words(path.parent.name.replace("_", " "))
    lead = list(name_of(title))
    is_company = False
    while len(lead) > 1 and lead[-1] in _LEGAL_FORMS:
        is_company = bool(lead.pop())
    whole = ["".join(lead)] if 1 < len(lead) <= _LONGEST_NAME else []
    worded = [word for word in filed if word.isalpha()]
    is_one_name = _is_one_name(worded, text)
    whole += ["".join(worded)] * is_one_name
    single = [*(() if is_one_name else filed), *folder, *(lead[:1] if is_company or len(lead) == 1 else ())]
    single = [word for word in dict.fromkeys(single) if _could_name(word)]
    proper = [word for word in single if _is_proper(word, f"{title} {text}")]
    titled = words(with_plain_periods(title))
    # A file's name often has the fiscal year, where its title has the day that the year ended.
    years = next(filter(None, (list(filter(_YEAR.fullmatch, each)) for each in ([*filed, *titled], folder))), [])
    return DocumentIdentity(
        names=(*whole, *proper),
        ordinary=tuple(word for word in single if word not in proper),
        years=tuple(dict.fromkeys(map(int, years))),
        kinds=tuple(sorted(_kinds([*filed, *titled]))),
    )


class DocumentWeights(NamedTuple):
    """How much the passages of some documents count, from 0 to 1, and how much those of all the others do."""

    weights: Mapping[str, float] = {}
    others: float = 1
    compares: bool = False
    """Whether the question names several things, each with its own documents."""


class DocumentFocus:
    def __init__(self, identities: Mapping[str, DocumentIdentity], passages: Mapping[str, int]) -> None:
        self._identities, self._passages = identities, passages
        self._named: dict[str, set[str]] = defaultdict(set)
        self._named_by_capital: dict[str, set[str]] = defaultdict(set)
        for source, identity in identities.items():
            for name in identity.names:
                self._named[name].add(source)
            for name in identity.ordinary:
                self._named_by_capital[name].add(source)
        self._dated = [source for source, identity in identities.items() if identity.years]

    def emphasis(self, query: str) -> DocumentWeights:
        query = with_plain_periods(query)
        sequence = words(query)[:400]
        years, kinds = {int(word) for word in sequence if _YEAR.fullmatch(word)}, _kinds(sequence)
        groups = list(self._mentioned(sequence, capitalised_in(query)))
        if not groups:
            return DocumentWeights(self._by_period(self._dated, years, set()) if years else {})
        weights: dict[str, float] = {}
        for group in groups:
            # "Acme's Lisbon lease" is about the documents that have both names, if there are any.
            shared = [group & other for other in groups if group & other and not group <= other]
            for source, weight in self._by_period(sorted(set().union(*shared) or group), years, kinds).items():
                weights[source] = max(weight, weights.get(source, 0))
        # A short note on something leaves more to be said elsewhere than its annual report does.
        is_long = all(max(self._passages[source] for source in group) >= _LONG for group in groups)
        compares = any(group.isdisjoint(groups[0]) for group in groups)
        return DocumentWeights(weights, _BESIDE_LONG_ONES if is_long else _UNNAMED, compares)

    def _mentioned(self, sequence: Sequence[str], capitalised: set[str]) -> Iterator[set[str]]:
        """The documents that each name in the query stands for. A name that they all have picks none."""
        start = 0
        while start < len(sequence):
            end, sources = start + 1, set[str]()
            for stop in range(start + 1, min(len(sequence), start + _LONGEST_NAME) + 1):
                name = "".join(sequence[start:stop])
                found = self._named.get(name, set())
                if sequence[start] in capitalised:
                    found = found | self._named_by_capital.get(name, set())
                if found:
                    end, sources = stop, found
            # "General Electric" does not name General Mills.
            runs_on = end < len(sequence) and sequence[end] in capitalised and sequence[end].isalpha()
            is_partial = runs_on and "".join(sequence[start:end]) not in self._named
            if sources and not is_partial and len(sources) < len(self._identities):
                yield sources
            start = end

    def _by_period(self, sources: Sequence[str], years: set[int], kinds: set[str]) -> dict[str, float]:
        """The best of them count in full, even if none is of the period asked."""
        weights = {source: _period_weight(self._identities[source], years, kinds) for source in sources}
        best = max(weights.values(), default=1)
        return {source: weight / best for source, weight in weights.items()}


def _period_weight(identity: DocumentIdentity, years: set[int], kinds: set[str]) -> float:
    weight = 1.0
    if years and identity.years and max(years) not in identity.years:
        is_later = any(0 < year - max(years) <= _YEARS_COMPARED for year in identity.years)
        weight = _EARLIER_YEAR_ASKED if years & set(identity.years) else _LATER if is_later else _OTHER_PERIOD
    is_interim = any(kind != "10k" and kind != "20f" for kind in identity.kinds)
    is_other_kind = kinds.isdisjoint(identity.kinds) if kinds else bool(years) and is_interim
    return weight * (_OTHER_KIND if is_other_kind else 1)


def _kinds(folded: Sequence[str]) -> set[str]:
    return {kind.replace(" ", "") for kind in _KIND.findall(" ".join(folded))}


def _is_one_name(filed: Sequence[str], text: str) -> bool:
    """In bank_of_england.txt, "England" is only a part of a name."""
    if len(filed) > 1 and " ".join(word if word in _LITTLE else word.title() for word in filed) in text:
        return True
    joined = zip(filed, filed[1:], filed[2:], strict=False)
    return any(
        link in _LITTLE and not _is_common(one, text) and not _is_common(other, text) for one, link, other in joined
    )


def _could_name(word: str) -> bool:
    return len(word) > 1 and word not in _LITTLE and not word.isdecimal() and not _KIND.fullmatch(word)


def _is_proper(word: str, text: str) -> bool:
    """Whether the text has it with a capital, and never without."""
    return (word.capitalize() in text or word.upper() in text) and not _is_common(word, text)


def _is_common(word: str, text: str) -> bool:
    return f" {word} " in text or f" {word}," in text
