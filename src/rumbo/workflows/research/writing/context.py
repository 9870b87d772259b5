"""The gateway, corpus and prompt values that the planner, the readers and the writer share."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePath
from typing import Any

from rumbo.evidence.selection import best_hits
from rumbo.language.tokens import estimate_tokens
from rumbo.models.choice import Role
from rumbo.models.gateway import Gateway
from rumbo.runs.context import RunContext
from rumbo.sources.passage import DocumentInfo
from rumbo.workflows.research.corpus import Corpus
from rumbo.workflows.research.request import ResearchRequest
from rumbo.workflows.shared.cost import Estimator
from rumbo.workflows.shared.prompts import LANGUAGE_NAMES, Prompt, render

_PROMPTS = Path(__file__).with_name("prompts")
_HITS_TO_RANK_DOCUMENTS = 60
_SHARE_FOR_CONTENTS = 10


@dataclass(frozen=True)
class ModelContext:
    """`feedback` is all that the user has said since the topic."""

    run: RunContext
    gateway: Gateway
    request: ResearchRequest
    corpus: Corpus
    feedback: Sequence[str] = field(default_factory=list)

    @property
    def today(self) -> str:
        """The day the run began: a prompt must not change when it is resumed, or it is paid for again."""
        return self.run.record.created[:10]

    @property
    def query_languages(self) -> list[str]:
        """The documents' languages, commonest first, and the report's."""
        library = self.corpus.library
        languages = dict.fromkeys([*(library.languages if library else ()), self.request.language])
        return [LANGUAGE_NAMES[language] for language in languages]

    @property
    def is_small(self) -> bool:
        return self.gateway.is_small("writer")

    @cached_property
    def estimator(self) -> Estimator:
        return Estimator(self.run, self.gateway)

    def prompt(self, name: str, **values: Any) -> Prompt:
        shared = {
            "topic": self.request.topic,
            "feedback": self.feedback,
            "language": LANGUAGE_NAMES[self.request.language],
            "query_languages": self.query_languages,
            "depth": self.request.effort,
            "today": self.today,
        }
        return render(_PROMPTS / f"{name}.j2", **shared | values)

    @cached_property
    def documents(self) -> dict[str, DocumentInfo]:
        """By the name that a model calls each: its file's, with as many of its folders as tell it apart."""
        named: dict[str, DocumentInfo] = {}
        rest, depth = self.corpus.contents(), 0
        while rest:
            depth += 1
            names = {each.source: "/".join(PurePath(each.source).parts[-depth:]) for each in rest}
            counts = Counter(names.values())
            named |= {names[each.source]: each for each in rest if counts[names[each.source]] == 1}
            rest = [each for each in rest if counts[names[each.source]] > 1]
        return dict(sorted(named.items()))

    def contents(self, queries: Sequence[str], tokens: int, role: Role = "writer") -> str:
        """The list of documents or, if it is too long, of those that best match the queries."""
        unread = {each.source: f"Not all read: {each.reason.en[:200]}" for each in self.corpus.unreadable()}
        lines = {each.source: _entry(name, each, unread) for name, each in self.documents.items()}
        tokens = min(tokens, self.gateway.room(role, 0) // _SHARE_FOR_CONTENTS)
        if sum(map(estimate_tokens, lines.values())) <= tokens:
            return "\n".join([f"The reader's documents ({len(lines)}):", *lines.values()]) if lines else ""
        hits = [hit for query in queries for hit in best_hits(self.corpus.holding(), query, _HITS_TO_RANK_DOCUMENTS)]
        matching = [hit.passage.source for hit in sorted(hits, key=lambda hit: -hit.score)]
        listed = []
        for line in (lines[source] for source in dict.fromkeys(matching or lines) if source in lines):
            if (tokens := tokens - estimate_tokens(line)) >= 0:
                listed.append(line)
        return "\n".join([f"The {len(listed)} likeliest of the reader's {len(lines)} documents:", *sorted(listed)])


def _entry(name: str, document: DocumentInfo, unread: Mapping[str, str]) -> str:
    pages = f"{document.pages} pp." if document.pages else ""
    about = (name, document.title[:160], document.date, document.status, pages, unread.get(document.source))
    return " | ".join(filter(None, about))
