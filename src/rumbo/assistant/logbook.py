"""What a turn has really done, kept beside its run. What the person is told of it comes from here and the journal."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from peewee import Database

from rumbo.assistant.messages import Said
from rumbo.operations.project.results import ChangeInfo, Notice
from rumbo.project.phrases import Echo
from rumbo.runs.notebook import Notebook
from rumbo.store.database import writing
from rumbo.tools.tool import Call

Nature = Literal["read", "drafted", "direct"]
"""A write joins the turn's draft, or else acts directly and cannot be taken back."""


@dataclass(frozen=True, kw_only=True)
class Deed:
    """One tool call and its result. `text` is for the model and `problem`, under its `code`, for the person.

    When the model made the call, it could know of the deeds up to number `after`. `touched` names, by id, what a
    write changed; `candidates` are the ids that an ambiguous name could mean. `attempt` is the page's at the time.
    """

    call: Call
    number: int
    after: int
    attempt: int
    subject: str
    nature: Nature
    text: str = ""
    problem: str | None = None
    code: str | None = None
    uncertain: bool = False
    declined: bool = False
    candidates: tuple[str, ...] = ()
    touched: dict[str, str] = field(default_factory=dict)
    warnings: tuple[Notice, ...] = ()
    readings: tuple[Echo, ...] = ()
    run: str | None = None
    awaits_hooks: bool = False


@dataclass(frozen=True)
class Page:
    """Where the turn stands. Each time that its draft is thrown away, a new `attempt` begins.

    `cautions` are the warnings of the draft's edits that hold for the whole of it, once it is complete.
    """

    draft: str | None = None
    attempt: int = 0
    said: str = ""
    committed: bool = False
    failure: str | None = None
    remembered: tuple[str, ...] = ()
    memories: tuple[ChangeInfo, ...] = ()
    warnings: tuple[Notice, ...] = ()
    cautions: tuple[Notice, ...] | None = None
    checked_for_loop_at: int = 0


class Logbook:
    """Any thread may use it."""

    def __init__(self, db: Database, run: str) -> None:
        self._db = db
        self._pages = Notebook(db, run, "page", Page)
        self.deeds = Notebook(db, run, "deed", Deed)
        self.held = Notebook(db, run, "held", Call)
        """Calls that have passed the hooks and had to wait. What is approved is run as it is kept here."""
        self.approved = Notebook(db, run, "approved", bool)
        self.errands = Notebook(db, run, "errand", list[Said])
        """Each subagent's messages, by the call that started it."""

    def page(self) -> Page:
        return self._pages.get("page") or Page()

    def note(self, **changes: Any) -> Page:
        with writing(self._db):
            page = replace(self.page(), **changes)
            self._pages.put({"page": page})
        return page

    def warn(self, *messages: str) -> None:
        if messages:
            with writing(self._db):
                new = (Notice("hook", None, message) for message in messages)
                self.note(warnings=tuple(dict.fromkeys([*self.page().warnings, *new])))

    def standing(self) -> list[Deed]:
        """In order, the deeds that have not been thrown away with a draft."""
        attempt = self.page().attempt
        kept = (deed for deed in self.deeds.all().values() if deed.attempt == attempt or deed.nature != "drafted")
        return sorted(kept, key=lambda deed: deed.number)
