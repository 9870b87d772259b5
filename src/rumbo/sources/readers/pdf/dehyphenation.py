"""Joining lines into text, and undoing what typesetting did to the words."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from rumbo.sources.readers.inline import LinkedText, Run, join_runs
from rumbo.sources.readers.pdf.geometry import Page, TextLine

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_LAST_WORD = re.compile(r"(?<![\w-])([^\W\d_]+(?:-[^\W\d_]+)*)[-‐]$")
_COMPOUND_HEADS = frozenset({"well", "self", "non", "long", "short", "high", "low", "full", "half", "third", "cross"})
_LIGATURE = re.compile("[\ufb00-\ufb06]")
# TeX draws an accent and then its letter.
_LOOSE_ACCENT = re.compile("´ ?[aeiouıAEIOU]|˜ ?[nN]|¨ ?[uU]")
_COMBINING = {"´": "\u0301", "˜": "\u0303", "¨": "\u0308"}


class Dehyphenator:
    """The document's own spelling elsewhere tells a broken word from a hyphenated one."""

    def __init__(self, pages: Sequence[Page]) -> None:
        self.words: Counter[str] = Counter()
        breaks: list[str] = []
        head = ""
        for page in pages:
            for line in page.lines:
                found = _WORD.findall(_respelled(line.text).lower())
                if head and found:
                    breaks.append(head + found.pop(0))
                head = found.pop() if found and _LAST_WORD.search(line.text[-80:]) else ""
                self.words.update(found)
        self.words.update({part for word in self.words if "-" in word for part in word.split("-")})
        # Where words are broken at all, a fair share of them turn up whole elsewhere.
        long = [count for word, count in self.words.items() if len(word) > 6]
        expected = len(breaks) * sum(count for count in long if count > 1) / max(1, sum(long))
        self.breaks_words = expected < 1.5 or sum(word in self.words for word in breaks) > expected / 4

    def join(self, lines: Sequence[TextLine]) -> LinkedText:
        runs: list[Run] = []
        before = ""
        for line in lines:
            own = [(_respelled(text), target) for text, target in line.runs]
            text = "".join([text for text, _ in own])
            if runs:
                last, target = runs[-1]
                if self._is_broken(before, text):
                    runs[-1] = last[:-1], target
                elif not _is_attached(before, text):
                    runs.append((" ", target if target == own[0][1] else None))
            runs += own
            before = text
        return join_runs(runs)

    def _is_broken(self, line: str, following: str) -> bool:
        ending = _LAST_WORD.search(line[-80:])
        opening = _WORD.match(following)
        if not ending or not opening or (opening[0][0].isupper() and not ending[1].isupper()):
            return False
        head, tail = ending[1].lower(), opening[0].lower()
        if f"{head}-{tail}" in self.words or head + tail in self.words:
            return self.words[head + tail] > self.words[f"{head}-{tail}"]
        is_compound = "-" in head + tail
        head, tail = head.rpartition("-")[2], tail.partition("-")[0]
        if head + tail in self.words:
            return True
        if not self.breaks_words or head in _COMPOUND_HEADS or ending[1].isupper() != opening[0].isupper():
            return False
        if is_compound:
            return not (head in self.words and len(head) > 1) and not (tail in self.words and len(tail) > 3)
        is_word = tail in self.words or (len(tail) > 4 and tail.endswith("ed"))
        return not (len(head) > 3 and len(tail) > 3 and head in self.words and is_word)


def _is_attached(line: str, following: str) -> bool:
    """Whether the line ends inside a compound, a range or an address."""
    if not any(map(str.isalnum, last := line.rpartition(" ")[2])):
        return False
    if following[0] == "—":
        return following[1:2].strip() != ""
    if line[-1] == "—":
        return "—" not in line[:-1] or " —" not in line
    return line[-1] in "-‐–\xad" or ("://" in last and line[-1] in "/_=" and not following[0].isupper())


def _respelled(text: str) -> str:
    if text.isascii():
        return text
    text = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    text = _LOOSE_ACCENT.sub(lambda found: found[0][-1].replace("ı", "i") + _COMBINING[found[0][0]], text)
    return unicodedata.normalize("NFC", text)
