"""Telling figures from words, and cutting the text on one baseline into cells."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from rumbo.sources.readers.pdf.lines import Line

_MARKS = r"(?: ?(?:[*†‡§¶#⁰¹²³⁴-⁹⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰ,]+|\(\w\)))*"
_SIGN = r"(?:[A-Z]{0,2}\$|[€£¥₹])"
_UNIT = rf"(?:[%‰xX+kKMBmp]|{_SIGN}|bn|bps|pts?|pp|EUR|USD)"
_NUMBER = rf"[-+−–<>≤≥~±(\[ ]*{_SIGN}?[-+−–( ]*[.,]?\d(?:[\d.,'’]|(?<=\d) (?=\d))*[)\] ]*{_UNIT}?[)\]]?"
_VALUE = re.compile(rf"{_NUMBER}(?:(?:[-–—/:±]| (?:to|a) |(?=[ (\[]))(?:{_NUMBER})?){{0,2}}{_MARKS}")
_BLANK = re.compile(
    rf"{_SIGN}? ?(?:[-–—−‒―]{{1,3}}|\.{{2,3}}|…|[*†‡#:]{{1,3}}|\(?(?i:n[./]?[adms]\.?|nil|s/d)\)?|\([A-Z]\)) ?%?"
)
_YEAR = r"(?:19\d\d|20[0-6]\d)"
_PERIOD = re.compile(
    rf"\(?(?:(?P<year>{_YEAR})(?: ?[-–/] ?(?:{_YEAR}|\d\d?)){{0,2}}"
    rf"|\d\d?[/.-]\d\d?[/.-](?:{_YEAR}|\d\d)|\d\d?/{_YEAR})\)?{_MARKS}"
)
_RANGE = re.compile(r"[<>≤≥] ?\S+|\S+\+|\D?\d[\d.,]*%? ?[-–] ?(?:\D?\d[\d.,]*%?)?")
_THOUSANDS = re.compile(r"\D*\d{1,3} \d{3}(?:\D.*)?")
_LEADER = re.compile(r"(?:[.·_] ?){4,}|(?:… ?){2,}[. ]*")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|ene|abr|ago|dic)[a-z]*\.?"
_PERIOD_END = re.compile(
    rf"\b(?:ended|ending|terminados?|cerrados?)\b|\b{_MONTH} \d\d?,?$|\b\d\d? (?:de )?{_MONTH}(?: de)?$|^as (?:of|at)$",
    re.IGNORECASE,
)
CURRENCY = re.compile(rf"\(?{_SIGN}\(?|\(")
CLOSING = re.compile(r"\)? ?%\)?|\)|[*†‡⁰¹²³⁴-⁹⁽⁾ᵃᵇᶜᵈᵉᶠ]+")


@lru_cache(maxsize=4096)
def is_value(text: str) -> bool:
    """A figure, with its signs and marks, or what stands for a missing one."""
    return len(text) < 32 and bool(_VALUE.fullmatch(text) or _BLANK.fullmatch(text))


def is_blank(text: str) -> bool:
    return _BLANK.fullmatch(text) is not None


def is_period(text: str) -> bool:
    return _PERIOD.fullmatch(text) is not None


def is_period_end(text: str) -> bool:
    """Words that years complete: "Year ended June 30,"."""
    return len(text) < 60 and _PERIOD_END.search(text) is not None


def are_periods(texts: Sequence[str]) -> bool:
    """Dates, or years that are close enough to one another not to be amounts."""
    found = [period for text in texts if (period := _PERIOD.fullmatch(text))]
    years = [int(period["year"]) for period in found if period["year"]]
    if not found or len(found) < len(texts):
        return False
    return (len(years) != 1 and all(abs(a - b) <= 30 for a, b in pairwise(years))) or (
        len(years) == 1 and years[0] > 1969
    )


def are_classes(texts: Sequence[str]) -> bool:
    """Figures that name columns: "15–24", "65+", 1, 2, 3, or 10%, 20%, 30%, 40%."""
    if len(texts) > 2 and [text.strip("()") for text in texts] == [str(count + 1) for count in range(len(texts))]:
        return True
    if len(texts) > 3 and all(re.fullmatch(r"\d{1,4}(?:\.\d+)?%?", text) for text in texts):
        numbers = [float(text.rstrip("%")) for text in texts]
        steps = {round(after - before, 6) for before, after in pairwise(numbers)}
        return len(steps) == 1 and 0 not in steps
    return len(texts) > 1 and 2 * sum(bool(_RANGE.fullmatch(text)) for text in texts) > len(texts)


def has_leader(line: Line) -> bool:
    return _LEADER.search(line.text) is not None


def cells_in(level: Sequence[Line]) -> list[Line]:
    """The cells on a baseline: close figures apart, each with its signs, and without dot leaders."""
    parts = [cell for line in level for part in _without_leaders(line) for cell in _figures_apart(part)]
    signs_follow = bool(parts) and parts[-1].text[-1] in "$€£¥₹"
    if not signs_follow:
        parts = [cell for whole in parts for part in _unglued(whole) for cell in _sign_apart(part)]
    cells: list[Line] = []
    for part in parts:
        if cells and not signs_follow and CURRENCY.fullmatch(cells[-1].text) and is_value(part.text):
            cells[-1] = cells[-1].joined(part, is_spaced=False)
        elif cells and _closes(cells[-1], part, signs_follow):
            cells[-1] = cells[-1].joined(part, is_spaced=CURRENCY.fullmatch(part.text) is not None)
        else:
            cells.append(part)
    return [_closed_up(cell) if " )" in cell.text and is_value(cell.text) else cell for cell in cells]


def _closed_up(figure: Line) -> Line:
    cut = figure.text.index(" )")
    return figure.part(0, cut).joined(figure.part(cut + 1, len(figure.text)), is_spaced=False)


def _closes(figure: Line, part: Line, signs_follow: bool) -> bool:
    is_sign = CLOSING.fullmatch(part.text) or (signs_follow and CURRENCY.fullmatch(part.text))
    if not is_sign or part.left - figure.right > 1.6 * figure.style.size:
        return False
    if not part.text.isascii() and CLOSING.fullmatch(part.text):
        return True
    return is_value(figure.text) and not (part.text[0] in "%$€£" and is_period(figure.text))


def _without_leaders(line: Line) -> list[Line]:
    if not (leader := _LEADER.search(line.text)):
        return [line]
    start, end = leader.span()
    parts = line.part(0, len(line.text[:start].rstrip())), line.part(end, len(line.text))
    return [part for part in parts if part.text]


def _figures_apart(line: Line) -> list[Line]:
    if not line.spaces or not is_value(line.text.rpartition(" ")[2].strip("$€£%") or "0"):
        return [line]
    words, gaps, cuts = line.text.split(" "), line.gaps(), []
    is_all_figures = not any(word[:1].isalpha() for word in words)
    for index in reversed(range(len(gaps))):
        before, after = words[index], words[index + 1]
        if before[:1].isalpha():
            break
        width = (gaps[index][1] - gaps[index][0]) / line.style.size - 0.3 * line.style.is_monospaced
        is_figure = is_value(before) or (index > 0 and before in ("%", "€", ")"))
        if not is_figure or not is_value(after) or before[-1] == "," or is_blank(before) or is_blank(after):
            continue
        is_one = _THOUSANDS.fullmatch(f"{before} {after}") or after[0] in "([±" or "/" in after
        if width > 0.45 or (is_all_figures and not is_one):
            cuts.append(index)
    return line.split(cuts)


def _unglued(line: Line) -> list[Line]:
    """As in "(5.4)$ 31.2", where the sign is the next figure's."""
    if "$" not in line.text or any(map(str.isalpha, line.text)):
        return [line]
    cuts = [found.end() for found in re.finditer(r"[\d)%—–-](?=\$)", line.text)]
    return [line.part(start, end) for start, end in pairwise([0, *cuts, len(line.text)])]


def _sign_apart(line: Line) -> list[Line]:
    """A currency sign at the left of its column may be nearer to the cell before it than to its own figure."""
    if not line.spaces:
        return [line]
    words = line.text.split(" ")
    signs = [index for index, word in enumerate(words) if CURRENCY.fullmatch(word)]
    if not signs or not all(
        is_value(word) or word in ")%" for word in words[signs[0] :] if not CURRENCY.fullmatch(word)
    ):
        return [line]
    if signs[0] and not is_value(words[0]) and signs[0] < len(words) - 1:
        return [line]
    return line.split({gap for index in signs for gap in (index - 1, index) if 0 <= gap < len(words) - 1})
