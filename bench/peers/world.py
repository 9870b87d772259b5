"""The web that every system researches: the Python manual, and a topic drawn from it by a seed."""

import math
import random
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser

SECTIONS = 5
ASPECTS = ("memory overhead", "startup latency", "thread safety", "error handling", "portability", "test coverage")


def words_of(text):
    return re.findall(r"[a-z0-9_]+", text.lower())


@dataclass
class Page:
    path: str
    title: str
    tree: LexborHTMLParser

    @property
    def main(self):
        return self.tree.css_first("[role=main]")

    @property
    def paragraphs(self):
        return [each for each in self.main.css("p") if len(each.text()) > 80 and each.text().endswith(".")]

    @property
    def text(self):
        return re.sub(r"\n\s*\n", "\n\n", self.main.text()).strip()


@dataclass(frozen=True)
class Section:
    subject: str
    aspects: list[str]

    @property
    def title(self):
        return f"Running {self.subject} in practice"

    @property
    def purpose(self):
        return f"What is known of the {self.aspects[0]} and {self.aspects[1]} of {self.subject}."

    def query(self, aspect):
        return f"python {self.subject} {aspect}"

    def queries(self, count):
        return [self.query(aspect) for aspect in self.aspects[:count]]

    @property
    def follow_ups(self):
        return [self.query(aspect) for aspect in self.aspects[-2:]]


class World:
    def __init__(self, manual: Path, seed: int):
        chance = random.Random(seed)
        files = sorted(
            path for part in ("library", "howto", "reference", "tutorial") for path in manual.glob(f"{part}/*")
        )
        trees = {path.relative_to(manual).as_posix(): LexborHTMLParser(path.read_bytes()) for path in files}
        self.pages = {path: Page(path, tree.css_first("title").text(), tree) for path, tree in trees.items()}
        self._counts = {path: Counter(words_of(f"{page.title} " * 5 + page.text)) for path, page in self.pages.items()}
        self._frequency = Counter(word for counts in self._counts.values() for word in counts)
        self._usual_length = sum(counts.total() for counts in self._counts.values()) / len(self.pages)
        modules = [
            match[1]
            for page in self.pages.values()
            if (match := re.match(r"([a-z]{4,}) — ", page.title)) and len(page.paragraphs) > 30
        ]
        self.sections = [Section(each, chance.sample(ASPECTS, 6)) for each in chance.sample(modules, SECTIONS)]
        self.topic = f"Should our team keep using Python's {', '.join(each.subject for each in self.sections)} modules?"
        self.failing = chance.choice(self.sections)
        self.html = {path: page.tree.html.encode() for path, page in self.pages.items()}
        self.texts = {path: page.text for path, page in self.pages.items()}

    def search(self, query, limit):
        """BM25 over whole pages."""
        weights = {word: self.rarity(word) for word in set(words_of(query))}

        def score(path):
            counts = self._counts[path]
            damping = 1.2 * (0.25 + 0.75 * counts.total() / self._usual_length)
            return sum(weight * counts[word] / (counts[word] + damping) for word, weight in weights.items())

        return sorted(self.pages, key=lambda path: (-round(score(path), 9), path))[:limit]

    def rarity(self, word):
        return math.log(len(self.pages) / (self._frequency[word] or 1))

    def snippet(self, path, query):
        wanted = set(words_of(query))
        parts = self.texts[path].split("\n\n")[:60]
        return " ".join(max(parts, key=lambda part: len(wanted & set(words_of(part))), default="").split())[:300]
