"""The manual's pages, and their fenced blocks."""

import re
import shlex
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

ROOT = Path(__file__).parents[2]
READMES = ["README.md", "README.es.md"]
PAGES = [*READMES, *sorted(f"docs/{page.name}" for page in ROOT.glob("docs/*.md"))]
_FENCED = re.compile(r"^ *(```+|~~~+)(\w*)([^\n]*)\n(.*?)^ *\1$", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True)
class Block:
    language: str
    attributes: dict
    body: str

    def commands(self):
        """Each command's words, with the lines that it is said to print and its exit status."""
        body = self.body.replace("\\\n", " ")
        if self.language == "console":
            before, *parts = re.split(r"^\$ ", body, flags=re.MULTILINE)
            assert not before, f"Nothing prints {before!r}"
            lines = [part.splitlines() for part in parts]
        else:
            lines = [[line] for line in body.splitlines()]
        return [
            (list(words), printed, int("# exits with 1" in line))
            for line, *printed in lines
            for joins, words in groupby(shlex.split(line, comments=True), "&&".__eq__)
            if not joins
        ]


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def prose_of(page):
    return _FENCED.sub("", text_of(page))


def blocks_of(page):
    return [
        Block(language, dict(re.findall(r'(\w+)="(.*?)"', attributes)), body)
        for _, language, attributes, body in _FENCED.findall(text_of(page))
    ]
