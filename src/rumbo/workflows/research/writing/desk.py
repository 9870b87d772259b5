"""What the model's planner, writer and grader have in common."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rumbo.models.choice import Role
from rumbo.models.gateway import Gateway
from rumbo.runs.context import RunContext
from rumbo.workflows.prompts import LANGUAGE_NAMES, Prompt, render
from rumbo.workflows.research.draft import Excerpt
from rumbo.workflows.research.request import Request
from rumbo.workflows.research.shelves import Shelves
from rumbo.workflows.source import Source

# Models with less room than this are too small to fill a table well, to write at length or to judge a paraphrase.
_ROOM_OF_A_LARGE_MODEL = 12_000
_PROMPTS = Path(__file__).with_name("prompts")


@dataclass(frozen=True)
class Desk:
    context: RunContext
    gateway: Gateway
    request: Request
    shelves: Shelves

    @property
    def query_languages(self) -> list[str]:
        """The documents' languages, commonest first, and the report's."""
        library = self.shelves.library
        languages = dict.fromkeys([*(library.languages if library else ()), self.request.language])
        return [LANGUAGE_NAMES[language] for language in languages]

    @property
    def section_words(self) -> int:
        return self.request.effort.words // (2 if self.is_small("writer") else 1)

    def is_small(self, role: Role) -> bool:
        return self.gateway.room(role, 0) < _ROOM_OF_A_LARGE_MODEL

    def sources(self, evidence: Sequence[Excerpt]) -> tuple[Source, ...]:
        passages = self.shelves.stored([excerpt.passage for excerpt in evidence])
        return tuple(Source.of(passages[excerpt.passage], excerpt.quote) for excerpt in evidence)

    def prompt(self, name: str, **values: Any) -> Prompt:
        return render(
            _PROMPTS / f"{name}.j2",
            topic=self.request.topic,
            language=LANGUAGE_NAMES[self.request.language],
            query_languages=self.query_languages,
            depth=self.request.effort,
            # The day the run began: a prompt must not change when it is resumed, or it is paid for again.
            today=self.context.record.created[:10],
            **values,
        )
