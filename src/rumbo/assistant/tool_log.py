"""The stored log of a turn's tool calls, and the rules over it: which writes failed, and which calls are repeats."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from peewee import Database
from rapidfuzz import fuzz

from rumbo.assistant.messages import RECORD_ID, ChatMessage
from rumbo.language.words import words
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.project.drafts import discard_draft
from rumbo.operations.project.memories import discard_staged
from rumbo.operations.project.results import ChangeInfo, Notice
from rumbo.project.names import telling_words
from rumbo.project.phrases import Echo
from rumbo.runs.artifacts import Artifacts
from rumbo.store.database import writing
from rumbo.tools.tool import Call, Json

CallKind = Literal["read", "drafted", "direct"]
"""A write joins the turn's draft, or else acts directly and cannot be taken back."""

_LIKE = 80
_CLAUSE_END = re.compile(r"[,;.&+\n]|\b(?:and|also|then|plus|y|e|también|luego)\b", re.IGNORECASE)
_SUGGESTED = re.compile(r"[“«]([^”»]+)[”»]\?")


@dataclass(frozen=True, kw_only=True)
class ToolCallRecord:
    """One tool call and its result. `text` is for the model and `problem`, under its `code`, for the person.

    When the model made the call, it could know of the entries up to number `after`. `touched` names, by id, what a
    write changed; `candidates` are the ids that an ambiguous name could mean. `attempt` is the turn's at the time.
    """

    call: Call
    number: int
    after: int
    attempt: int
    subject: str
    nature: CallKind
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
class TurnRecord:
    """The turn's stored state. Each time that its draft is discarded, a new `attempt` begins.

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


class ToolLog:
    """Any thread may use it. The kinds and keys of its artifacts are in stored turns, and must not be renamed."""

    def __init__(self, db: Database, run: str) -> None:
        self._db = db
        self._records = Artifacts(db, run, "page", TurnRecord)
        self.entries = Artifacts(db, run, "deed", ToolCallRecord)
        self.held = Artifacts(db, run, "held", Call)
        """Calls that have passed the hooks and had to wait. What is approved is run as it is kept here."""
        self.approved = Artifacts(db, run, "approved", bool)
        self.delegated = Artifacts(db, run, "errand", list[ChatMessage])
        """Each subagent's messages, by the call that started it."""

    def turn_record(self) -> TurnRecord:
        return self._records.get("page") or TurnRecord()

    def update(self, **changes: Any) -> TurnRecord:
        with writing(self._db):
            turn_record = replace(self.turn_record(), **changes)
            self._records.put({"page": turn_record})
        return turn_record

    def warn(self, *messages: str) -> None:
        if messages:
            with writing(self._db):
                new = (Notice("hook", None, message) for message in messages)
                self.update(warnings=tuple(dict.fromkeys([*self.turn_record().warnings, *new])))

    def current(self) -> list[ToolCallRecord]:
        """In order, the entries that have not been discarded with a draft."""
        attempt = self.turn_record().attempt
        kept = (entry for entry in self.entries.all().values() if entry.attempt == attempt or entry.nature != "drafted")
        return sorted(kept, key=lambda entry: entry.number)


def refused(entries: Sequence[ToolCallRecord], request: str) -> list[ToolCallRecord]:
    """The writes that failed and that nothing later tried again. If the retry failed too, it stands for both."""
    writes = [entry for entry in entries if entry.nature != "read"]
    reads = [entry for entry in entries if entry.nature == "read"]
    failures = [entry for entry in writes if entry.problem]
    # One record is not two things that were asked for in the same breath.
    spent = {(later.number, entry.after) for entry in failures for later in writes if _retries(later, entry)}
    left = []
    for entry in (each for each in failures if not any(_retries(later, each) for later in writes)):
        unspent = (later for later in writes if (later.number, entry.after) not in spent)
        if found := next((later for later in unspent if _finds(later, entry, request, reads)), None):
            spent.add((found.number, entry.after))
        else:
            left.append(entry)
    return left


def done_already(entries: Sequence[ToolCallRecord], call: Call) -> ToolCallRecord | None:
    """The same write, if it may have acted and what it wrote has not been changed again."""
    changed_since: set[str] = set()
    for entry in reversed(entries):
        if entry.nature != "read" and (entry.uncertain or not entry.problem):
            if _key(entry.call.tool, entry.call.arguments) == _key(call.tool, call.arguments):
                return None if changed_since & entry.touched.keys() else entry
            changed_since |= entry.touched.keys()
    return None


def repetitions(messages: Sequence[ChatMessage]) -> int:
    """How often the model has made the latest calls, counting the one that it has made least."""
    steps = [[_key(c["name"], c["args"]) for c in said.get("calls", [])] for said in messages]
    counts: Counter[str] = Counter()
    latest = 0
    for calls in filter(None, steps):
        if not counts.keys() & calls:
            counts = Counter(dict.fromkeys(counts, 1))  # Something new was tried, so looking again may be useful.
        counts.update(set(calls))
        latest = min(counts[call] for call in calls)
    return latest


def _key(tool: str, arguments: Json) -> str:
    return json.dumps([tool, arguments], sort_keys=True)


def _retries(later: ToolCallRecord, failed: ToolCallRecord) -> bool:
    """Whether the later call, made knowing of the failure, does the same to the same thing. In doubt it does not."""
    if not _follows_up(later, failed):
        return False
    if later.subject in failed.candidates:
        return True
    if ids := set(RECORD_ID.findall(failed.subject)):
        return ids <= {*later.touched, *RECORD_ID.findall(later.subject)}
    names = [later.subject, *later.touched.values()]
    missing = _missing(_telling(failed, failed.subject), words(" ".join(names)))
    return not missing or (not _tells_apart(missing) and bool({*_SUGGESTED.findall(failed.problem or "")} & {*names}))


def _finds(later: ToolCallRecord, failed: ToolCallRecord, request: str, reads: Sequence[ToolCallRecord]) -> bool:
    """Whether the later call acts on what the failed one could not find by name: "the permit" is "Licence application".

    It does not if the person named the later record besides, as in "finish the oven order and the oven install".
    """
    if failed.code != f"unknown_{_family(failed)}" or not _follows_up(later, failed) or later.call.tool.endswith("add"):
        return False
    sought, asked = _telling(failed, failed.subject), words(request)
    found = _telling(failed, later.touched.get(later.subject) or next(iter(later.touched.values()), later.subject))
    missing, others = _missing(sought, found), _missing(found, sought)
    clauses = sorted(map(words, _CLAUSE_END.split(request)), key=lambda clause: len(_missing(sought, clause)))
    if later.subject in RECORD_ID.findall(request) or any(word in clause for clause in clauses[1:] for word in others):
        return False
    if _tells_apart(missing) and _tells_apart(others):
        return False
    looked_up = any(failed.number < read.number <= later.after for read in reads)
    return missing != sought or (looked_up and not _missing(sought, asked) and _intent(later) == _intent(failed))


def _follows_up(later: ToolCallRecord, failed: ToolCallRecord) -> bool:
    tool, tried = later.call.tool, failed.call.tool
    in_its_place = _family(later) == _family(failed) and "add" in {tool[-3:], tried[-3:]}
    return later.after >= failed.number and (tool == tried or in_its_place or _intent(later) == _intent(failed))


def _intent(entry: ToolCallRecord) -> tuple[str, set[str]]:
    """The tool and the arguments that it sets. A task can be finished with either of two."""
    if entry.call.tool == "task_edit" and entry.call.arguments.get("status") == "done":
        return "task_done", set()
    return entry.call.tool, {name for name, value in entry.call.arguments.items() if value != entry.subject} - {"force"}


def _family(entry: ToolCallRecord) -> str:
    return entry.call.tool.partition("_")[0]


def _telling(entry: ToolCallRecord, phrase: str) -> list[str]:
    return telling_words(phrase, _family(entry).capitalize())


def _missing(wanted: Sequence[str], among: Sequence[str]) -> list[str]:
    return [word for word in wanted if not any(_is_like(word, other) for other in among)]


def _tells_apart(some: Sequence[str]) -> bool:
    """ "Phase 1" is suggested for "Phase 2", and yet is another thing."""
    return any(len(word) == 1 or not word.isalpha() for word in some)


def _is_like(word: str, other: str) -> bool:
    return word == other or (word.isalpha() and fuzz.ratio(word, other) >= _LIKE)


def drop_draft(workspace: Workspace, turn_record: TurnRecord) -> None:
    """A draft that has been committed stays in the journal."""
    if turn_record.draft:
        discard_draft(workspace, turn_record.draft)
        discard_staged(workspace, turn_record.draft)
