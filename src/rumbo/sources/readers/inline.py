"""The text inside one block: white space folded, wording untouched, links kept in place."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from rumbo.sources.document import Link

Run = tuple[str, str | None]
"""A stretch of text, and where it leads if it is a link."""

BULLET = re.compile(r"(?:[-*+•◦▪‣·●○■]|\d{1,3}[.)]|[a-z]\)|\[\^?\d{1,3}\]:?) ")

# Control characters (and the colour codes that they open), soft hyphens, byte-order marks and halves of a character.
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\xad\ufeff\ud800-\udfff](?:(?<=\x1b)\\[[0-9;]*m)?")
RAISED = str.maketrans("0123456789+-−–()abcdefghijklmnoprstuvwxyz", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ")
MARK = re.compile(r"(?:[-+−–(),. ]*(?:\d+(?!\d)|[a-z](?![a-z])))+[),]*|[*†‡®™]+|st|nd|rd|th|er")
"""What is set above the line: a note's mark, an exponent, or the ending of an ordinal."""
_LONGEST_MARK = 20
# Its brackets keep it apart, and its note begins the same way.
_BRACKETED_MARK = re.compile(r"(?:\(\w{1,2}\) ?)+")


class LinkedText(NamedTuple):
    text: str
    links: tuple[Link, ...] = ()


def visible(text: str) -> str:
    return _INVISIBLE.sub("", text)


def is_mark_or_exponent(text: str, before: str) -> bool:
    """Of a superscript. The ending of an ordinal, as in "2nd" or «1.º», is neither."""
    is_ordinal = text in ("o", "a") and (before[-1:] == "." or before.lower().rpartition(" ")[2] == "n")
    return (
        not is_ordinal
        and len(text) <= _LONGEST_MARK
        and bool(MARK.fullmatch(text))
        and not (text[1:] and text.isalpha())
    )


def raised(text: str, before: str) -> str:
    """A superscript's text, kept raised so that ten to the sixth does not read as 106, nor 250¹ as 2501."""
    bare = text.strip()
    if _BRACKETED_MARK.fullmatch(bare):
        return text
    # A program may part "10⁻³" into a run for each character.
    return text.translate(RAISED) if bare in ("-", "−", "+") or is_mark_or_exponent(bare, before) else text


def with_raised(runs: Iterable[tuple[str, bool]]) -> str:
    """The text of runs, each with whether it is a superscript."""
    parts = [""]
    for is_raised, group in groupby(runs, lambda run: run[1]):
        text = "".join([text for text, _ in group])
        parts.append(raised(text, parts[-1]) if is_raised else text)
    return "".join(parts)


def fold_space(text: str) -> str:
    folded = " ".join(text.split())
    return folded if folded.isprintable() else " ".join(visible(folded).split())


def join_runs(runs: Iterable[Run]) -> LinkedText:
    parts: list[str] = []
    links: list[Link] = []
    length, gap = 0, ""
    for target, group in groupby(runs, lambda run: run[1]):
        raw = visible("".join([text for text, _ in group]))
        text = fold_space(raw)
        gap += raw[: len(raw) - len(raw.lstrip())]
        if not text:
            continue
        space = " " if gap and parts else ""
        parts += space, text
        length += len(space) + len(text)
        if target:
            links.append(Link(length - len(text), length, target))
        gap = raw[len(raw.rstrip()) :]
    return LinkedText("".join(parts), tuple(links))


def concatenate(parts: Iterable[LinkedText], separator: str) -> LinkedText:
    texts: list[str] = []
    links: list[Link] = []
    offset = 0
    for text, own in parts:
        if text:
            texts.append(text)
            if own:
                links += [Link(link.start + offset, link.end + offset, link.target) for link in own]
            offset += len(text) + len(separator)
    return LinkedText(separator.join(texts), tuple(links))
