"""Which stored task or event each row of a file stands for.

A row's number and a file's name are only hints. Rows are paired with those of each earlier file by what they say, and
the pairs are kept if, taken together, they show this file to be a version of that one. A doubtful row is added.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from operator import attrgetter
from pathlib import PurePath
from typing import Literal, NamedTuple

from rumbo.errors import RumboError
from rumbo.language.words import words
from rumbo.project.names import name_key
from rumbo.project.records import Event, Origin, Task

_MADE_UP_KEY = re.compile(r"#\d+$")
_ROW_NUMBER = re.compile(r"(?:.*!)?#?[\d.]+|.*#\d+", re.DOTALL)
_WORLDWIDE_KEY = re.compile(r"[0-9a-f-]{15,}")
"""A UUID, or an id of Trello's or Asana's, which no unrelated file can have."""
_VERSION_WORDS = re.compile(
    r"\(\d+\)|\b(?:(?:v|rev|version) ?\d+|copy|copia|of|de|final|new|nuev[oa]|old|updated|actualizad[oa])\b"
)
# Namesakes are told apart by these, the strictest first. The first field of each must have a value.
_SIGNATURES = [
    ("title", "project", "parent", "due", "start", "people", "notes", "key"),
    ("title", "project", "parent", "due", "start", "people", "notes"),
    ("due", "title", "parent", "people"),
    ("due", "title", "parent"),
    ("start", "title", "parent", "people"),
    ("start", "title", "parent"),
    ("due", "title"),
    ("notes", "title", "parent"),
]
_IF_UNIQUE = [("title", "project", "parent"), ("title", "project", "parent", "people"), ("title",)]

Verdict = Literal["proved", "alike", "moved", "unlike"]


@dataclass(frozen=True)
class Identity:
    """What a row, or a record, says of itself. Titles are `name_key`s, and people and projects ids where known.

    With `has_own_id`, the key is one that its tool or its author never gives to another task.
    """

    key: str
    title: str
    parent: str = ""
    project: str = ""
    due: date | None = None
    start: date | None = None
    people: frozenset[str] = frozenset()
    notes: str = ""
    created: datetime | None = None
    is_closed: bool = False
    has_own_id: bool = False


class Match(NamedTuple):
    """`id` is None for a new record. One that `is_doubtful` resembles a record that it was not taken for."""

    id: str | None
    origin: Origin
    is_doubtful: bool


Known = Mapping[str, tuple[Identity, Identity]]
"""One earlier file's records by id, each as it was last imported and as it is now."""


def match_rows(
    rows: Sequence[Identity],
    stored: Mapping[str, Task | Event],
    identities: Callable[[str], tuple[Identity, Identity]],
    path: str,
    project: str | None,
) -> list[Match]:
    scope = f"{project or ''}:"
    sources: dict[str, dict[str, tuple[Identity, Identity]]] = defaultdict(dict)
    for record in stored.values():
        if record.origin and record.origin.source.startswith(scope):
            sources[record.origin.source][record.id] = identities(record.id)
    found = {name: _shared(rows, known, name.removeprefix(scope), path) for name, known in sources.items()}
    ranked = sorted(found, key=lambda name: (-found[name].proved, -len(found[name].pairs), name != scope + path))
    pairs: dict[int, str] = {}
    for name in ranked:
        pairs = found[name].pairs | pairs
    versions = [name for name in ranked if found[name].is_version and name != scope]
    names = (scope + path + (f" ({number})" if number > 1 else "") for number in range(1, len(sources) + 2))
    source = versions[0] if versions else next(name for name in names if name not in sources)

    ids = _with_exports(rows, [pairs.get(position) for position in range(len(rows))], stored)
    taken = set(ids)
    left = [(name, was) for name, known in sources.items() for id_, (was, _) in known.items() if id_ not in taken]
    titles, keys = {was.title for _, was in left}, {was.key for name, was in left if name in versions}
    return [
        Match(id_, Origin(source, row.key), not id_ and not row.has_own_id and (row.title in titles or row.key in keys))
        for row, id_ in zip(rows, ids, strict=True)
    ]


def refuse_repeated_keys(keys: Sequence[str], titles: Sequence[str]) -> None:
    seen: dict[str, str] = {}
    for key, title in zip(keys, titles, strict=True):
        if key in seen:
            raise RumboError(
                "bad_file",
                f"“{seen[key]}” and “{title}” have the same key, “{key}”. Give each its own.",
                f"«{seen[key]}» y «{title}» tienen la misma clave, «{key}». Da una a cada cual.",
            )
        seen[key] = title


def _with_exports(
    rows: Sequence[Identity], imported: list[str | None], stored: Mapping[str, Task | Event]
) -> list[str | None]:
    """An export of this same database has its ids as keys."""

    def keeps_title(row: Identity, id_: str | None) -> bool:
        return id_ is not None and name_key(stored[id_].name) == row.title

    def is_exported(row: Identity) -> bool:
        own = stored.get(row.key)
        return own is not None and (own.created == row.created if row.created else keeps_title(row, own.id))

    exported = [row.key if is_exported(row) else None for row in rows]
    # Another database's ids, imported once, can be the very keys that an export of this one has.
    found, others = sorted((exported, imported), key=lambda ids: -sum(map(keeps_title, rows, ids)))
    taken = set(found)
    return [id_ or (other if other not in taken else None) for id_, other in zip(found, others, strict=True)]


class _Shared(NamedTuple):
    pairs: dict[int, str]
    proved: int
    is_version: bool


def _shared(rows: Sequence[Identity], known: Known, earlier_path: str, path: str) -> _Shared:
    """The rows, by position, that are an earlier file's records. Keyless JSON was once kept under no name."""
    is_related = not earlier_path or _family(earlier_path) == _family(path)
    by_id = _by_own_id(rows, known, is_related)
    titles = {each.title for both in known.values() for each in both}
    rest = {at: row for at, row in enumerate(rows) if row.title in titles and not _has_id(row) and at not in by_id}
    taken = set(by_id.values())
    pairs = _by_title(rest, {id_: both for id_, both in known.items() if id_ not in taken})
    verdicts = {at: _verdict(rows[at], known[id_]) for at, id_ in pairs.items()}
    counts = Counter(verdicts.values())
    counts["proved"] += len(by_id)
    pairs |= by_id
    if not _is_version(counts, len(rows), len(known), is_related):
        sure = ("proved",) if earlier_path else ("proved", "alike")
        kept = {at: id_ for at, id_ in pairs.items() if at in by_id or (is_related and verdicts[at] in sure)}
        return _Shared(kept, counts["proved"] if kept else 0, bool(by_id))
    keeps_numbers = all(rows[at].key == known[id_][0].key for at, id_ in pairs.items())
    is_anchored = keeps_numbers and counts["proved"] > 0
    pairs = {at: id_ for at, id_ in pairs.items() if at in by_id or not _recurs(rows[at], known[id_], is_anchored)}
    pairs |= _retitled(rows, known, pairs, keeps_numbers)
    return _Shared(pairs, counts["proved"], True)


def _family(path: str) -> list[str]:
    """What "plan.xlsx", "Plan v2.csv" and "Copy of plan (1).xlsx" share. "Client 2.xlsx" is another's."""
    stem = PurePath(re.sub(r" \(\d+\)$", "", path)).stem
    return list(words(_VERSION_WORDS.sub(" ", name_key(stem.replace("_", " ")))))


def _has_id(row: Identity) -> bool:
    """Two of a tool's tasks with different ids are different, whatever their titles."""
    return (row.has_own_id and not row.key.isalpha()) or bool(_WORLDWIDE_KEY.fullmatch(row.key))


def _by_own_id(rows: Sequence[Identity], known: Known, is_related: bool) -> dict[int, str]:
    ids = {was.key: id_ for id_, (was, _) in known.items()}
    shared = {at: ids[row.key] for at, row in enumerate(rows) if row.key in ids}
    certain = {at: id_ for at, id_ in shared.items() if _is_certain(rows[at], known[id_][0])}
    own = {at: id_ for at, id_ in shared.items() if rows[at].has_own_id and at not in certain}
    own = {at: id_ for at, id_ in own.items() if not _made_apart(rows[at], known[id_][0])}
    titled = {at: id_ for at, id_ in own.items() if _keeps_title(rows[at], known[id_])}
    certain |= {at: id_ for at, id_ in titled.items() if _has_id(rows[at])}
    alike = sum(at in certain or _verdict(rows[at], known[id_]) != "unlike" for at, id_ in titled.items())
    is_enough = 2 * alike > len(own) or (is_related and (2 * alike == len(own) or len(own) == 1))
    return certain | own if is_enough else certain


def _is_certain(row: Identity, was: Identity) -> bool:
    is_rumbos = bool(row.created and row.created.microsecond)
    is_keyless_event = row.has_own_id and _MADE_UP_KEY.search(row.key)  # Its key holds its title and its time.
    return bool(_WORLDWIDE_KEY.fullmatch(row.key) or is_keyless_event) or (is_rumbos and row.created == was.created)


def _made_apart(row: Identity, was: Identity) -> bool:
    """A creation time that Rumbo supplied has microseconds, and says nothing of another tool's file."""
    if not (row.created and was.created):
        return False
    if row.created.microsecond:
        return row.created != was.created
    return not was.created.microsecond and abs(row.created - was.created).days > 1


def _keeps_title(row: Identity, both: tuple[Identity, Identity]) -> bool:
    return any(row.title == each.title for each in both)


def _by_title(rows: Mapping[int, Identity], known: Known) -> dict[int, str]:
    pairs: dict[int, str] = {}
    free = dict(known)

    def take(at: int, id_: str) -> None:
        pairs[at] = id_
        del free[id_]

    def unpaired() -> Iterator[tuple[int, Identity]]:
        return ((at, row) for at, row in rows.items() if at not in pairs)

    for fields, version in ((fields, version) for fields in _SIGNATURES for version in (0, 1)):
        signature, waiting = attrgetter(*fields), defaultdict(list)
        for id_, both in reversed(free.items()):
            waiting[signature(both[version])].append(id_)
        for at, row in unpaired():
            if getattr(row, fields[0]) and (ids := waiting.get(signature(row))):
                take(at, ids.pop())
    for fields, version in ((fields, version) for fields in _IF_UNIQUE for version in (0, 1)):
        signature, waiting = attrgetter(*fields), defaultdict(list)
        in_file = Counter(map(signature, rows.values()))
        for id_, both in known.items():
            waiting[signature(both[version])].append(id_)
        for at, row in unpaired():
            ids = waiting.get(signature(row), []) if in_file[signature(row)] == 1 else []
            ids = ids if len(ids) == 1 else [id_ for id_ in ids if not known[id_][1].is_closed]
            if len(ids) == 1 and ids[0] in free:
                take(at, ids[0])
    return pairs | _edited_namesakes(rows, known, pairs)


def _edited_namesakes(rows: Mapping[int, Identity], known: Known, pairs: Mapping[int, str]) -> dict[int, str]:
    """One of several namesakes was edited: its number tells which, if the others have kept theirs."""
    taken, found = set(pairs.values()), {}
    anchored = {rows[at].title for at in pairs}
    shifted = {rows[at].title for at, id_ in pairs.items() if rows[at].key != known[id_][0].key}
    numbered = {(was.key, was.title): id_ for id_, (was, _) in known.items() if id_ not in taken}
    for at, row in rows.items():
        edited = None if at in pairs or row.title in shifted else numbered.get((row.key, row.title))
        if edited and (row.title in anchored or _verdict(row, known[edited]) in ("proved", "alike")):
            found[at] = edited
    return found


def _agrees(row: Identity, both: tuple[Identity, Identity], field: str) -> bool | None:
    """None unless both the row and the earlier import gave the field."""
    if not (value := getattr(row, field)):
        return None
    was, now = (getattr(each, field) for each in both)
    if value & (was | now) if field == "people" else value in (was, now):
        return True
    return False if was else None


def _dates_agree(row: Identity, both: tuple[Identity, Identity]) -> bool | None:
    compared = {_agrees(row, both, field) for field in ("due", "start")} - {None}
    return any(compared) if compared else None


def _verdict(row: Identity, both: tuple[Identity, Identity]) -> Verdict:
    dates, people = _dates_agree(row, both), _agrees(row, both, "people")
    if _agrees(row, both, "project") is False or _made_apart(row, both[0]) or (dates is False and people is False):
        return "unlike"
    if dates is False or people is False:
        return "moved"
    is_as_old = row.created is not None and row.created == both[0].created
    return "proved" if dates or is_as_old or _agrees(row, both, "notes") else "alike"


def _is_version(verdicts: Counter[Verdict], rows: int, known: int, is_related: bool) -> bool:
    shared, same = verdicts.total(), verdicts["proved"] + verdicts["alike"]
    if is_related:
        each_has_its_own = shared < min(rows, known)
        overlaps = 2 * shared >= min(rows, known)
        return overlaps and 2 * verdicts["unlike"] < shared and (same > 0 or not each_has_its_own)
    if 2 * verdicts["proved"] > shared:
        return 2 * shared > min(rows, known)
    return shared == known and 2 * shared > rows and 2 * same > shared


def _recurs(row: Identity, both: tuple[Identity, Identity], is_anchored: bool) -> bool:
    """A finished task that comes back open with a later date, as next month's invoice does."""
    was, now = both
    if not now.is_closed or row.is_closed or _dates_agree(row, both) is not False:
        return False
    is_later = any(new and old and new > old for new, old in ((row.due, was.due), (row.start, was.start)))
    return is_later and not (is_anchored and not _MADE_UP_KEY.search(row.key))


def _retitled(rows: Sequence[Identity], known: Known, pairs: Mapping[int, str], keeps_numbers: bool) -> dict[int, str]:
    """Rows that have an earlier row's key and another title, where more than the key says that they are the same."""
    taken = set(pairs.values())
    free = {was.key: id_ for id_, (was, _) in known.items() if id_ not in taken}
    found = {}
    for at, row in enumerate(rows):
        if at in pairs or row.key not in free or _MADE_UP_KEY.search(row.key):
            continue
        both = known[free[row.key]]
        verdict, is_reworded = _verdict(row, both), _is_reworded(row.title, both[0].title)
        if _keeps_title(row, both) or _recurs(row, both, False) or verdict == "unlike":
            continue
        is_code = not _ROW_NUMBER.fullmatch(row.key)
        by_key_alone = verdict == "proved" and not both[1].is_closed
        if is_reworded or (keeps_numbers and (by_key_alone or (is_code and verdict != "moved"))):
            found[at] = free[row.key]
    return found


def _is_reworded(title: str, earlier: str) -> bool:
    """A slip corrected, or words added or dropped. "Phase 1" is not "Phase 2"."""
    from rapidfuzz.fuzz import ratio

    new, old = set(words(title)), set(words(earlier))
    if re.findall(r"\d+", title) != re.findall(r"\d+", earlier) or not (new and old):
        return False
    swapped = (" ".join(sorted(each)) for each in (new - old, old - new))
    return new <= old or old <= new or ratio(*swapped) >= 75
