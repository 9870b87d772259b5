"""Carrying out a model's tool calls: in order, each at most once, and none that waits for a person."""

import json
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from threading import Lock

from langchain_core.runnables.config import ContextThreadPoolExecutor

from rumbo.assistant.allowance import settle, within_the_turn
from rumbo.assistant.deeds import as_repeat, declined, in_doubt, nature_of, subject_of, with_result
from rumbo.assistant.desk import Desk
from rumbo.assistant.logbook import Deed
from rumbo.assistant.messages import Asked, Said
from rumbo.assistant.review import done_already
from rumbo.assistant.subagents import DELEGATE
from rumbo.errors import RumboError
from rumbo.models.gateway import charged_to
from rumbo.operations.activity_wording import activity
from rumbo.operations.project.drafts import open_draft
from rumbo.store.database import writing
from rumbo.tools.approval import call_must_wait
from rumbo.tools.declared import declared_tools
from rumbo.tools.tool import Call, Result, Tool
from rumbo.tools.toolbox import refusal

Held = dict[str, list[str]]
"""The calls that wait for a person, by id, each with its reasons."""


class Waiting(Exception):
    """Nothing more can be done until a person answers. Asked for again, the same calls go on from there."""

    def __init__(self, held: Held) -> None:
        self.held = held


@dataclass(frozen=True)
class Agent:
    """Who is calling: the assistant, or a subagent, which hooks know by its `identity`."""

    name: str
    tools: Collection[str]
    identity: dict[str, str] = field(default_factory=dict)


class Hands:
    """Shared by the assistant and its subagents, which `delegate` runs."""

    def __init__(self, desk: Desk, delegate: Callable[["Hands", Call], Result]) -> None:
        self._desk, self._logbook, self._box = desk, desk.logbook, desk.toolbox
        self._delegate = delegate
        self._numbers = count(1 + max((deed.number for deed in desk.logbook.deeds.all().values()), default=0))
        self._writing = Lock()

    def carry_out(self, agent: Agent, calls: Sequence[Asked]) -> list[Said]:
        """The calls' results. Subagents start once the other calls are done, and work side by side."""
        done = self._logbook.deeds.some([asked["id"] for asked in calls])
        after = min((deed.after for deed in done.values()), default=next(self._numbers))
        held: Held = {}
        errands = []
        for asked in calls:
            call = None if asked["id"] in done else self._prepared(agent, asked, after)
            if call is None:
                self._fire_hooks(asked["id"])
            elif reasons := self._reasons_to_wait(call):
                held[call.id] = reasons
                self._logbook.held.put({call.id: call})
            elif held or call.tool == DELEGATE:  # It may build on a call that waits.
                errands.append(call)
                self._logbook.held.put({call.id: call})
            else:
                self._run(agent, call, after)
                self._fire_hooks(call.id)
        if held := held or self._run_errands(errands, after):
            raise Waiting(held)
        deeds = self._logbook.deeds.some([asked["id"] for asked in calls]).values()
        return [Said(role="tool", content=d.text, answers=d.call.id, failed=bool(d.problem)) for d in deeds]

    def answer(self, ids: Collection[str], feedback: str | None) -> None:
        """Takes the person's answer to the calls that wait: a yes, or else what they want instead."""
        if feedback is None:
            self._logbook.approved.put(dict.fromkeys(ids, True))
            return
        after = next(self._numbers)
        calls = self._logbook.held.some(ids)
        self._logbook.deeds.put({id_: declined(self._begun(call, after), feedback) for id_, call in calls.items()})

    def _prepared(self, agent: Agent, asked: Asked, after: int) -> Call | None:
        """None if it is refused, which is then in the logbook."""
        name, id_ = asked["name"], asked["id"]
        if kept := self._logbook.held.get(id_):
            return kept
        if name in self._box.tools and name not in agent.tools:
            theirs = f"{name} is not one of your tools: {', '.join(agent.tools)}."
            prepared: Call | Result = refusal(RumboError("unknown_tool", theirs, theirs))
        else:
            prepared = self._box.prepare(name, asked["args"], id_, **agent.identity)
        if isinstance(prepared, Call):
            return prepared
        self._keep(self._begun(Call(tool=name, arguments=asked["args"], id=id_), after), prepared, awaits_hooks=False)
        self._desk.heed(prepared.messages, prepared.stop)
        return None

    def _reasons_to_wait(self, call: Call) -> list[str]:
        desk, tool = self._desk, self._box.tools.get(call.tool)
        if tool is None or self._logbook.approved.get(call.id):
            return []
        tainted = desk.transcript.is_tainted()
        reasons = call_must_wait(desk.workspace, tool, call, read_outside=tainted, yes=desk.request.yes)
        return [] if not reasons or done_already(self._logbook.standing(), call) else [r.message for r in reasons]

    def _run(self, agent: Agent, call: Call, after: int) -> None:
        desk, deed = self._desk, self._begun(call, after)
        desk.context.begin(agent.identity.get("agent_id", "assistant"), agent.name, activity(call.tool, deed.subject))
        if deed.nature == "read":
            with charged_to(desk.gateway, desk.context.ledger):
                result = self._box.run(call, desk.workspace.varied(draft=self._logbook.page().draft))
            self._keep(deed, result)
            return
        with self._writing:
            deed = replace(deed, number=next(self._numbers))
            if earlier := done_already(self._logbook.standing(), call):
                self._logbook.deeds.put({call.id: as_repeat(deed, earlier)})
            elif deed.nature == "drafted":
                with writing(desk.workspace.db):  # The edit and the record of it are stored together, or neither.
                    self._keep(deed, self._box.run(call, desk.workspace.varied(draft=self._draft())))
            else:
                self._run_directly(deed)

    def _run_directly(self, deed: Deed) -> None:
        desk, call, tool = self._desk, deed.call, self._known(deed.call.tool)
        starts_run = bool(tool and tool.starts_run)
        lent = within_the_turn(desk.workspace, desk.context) if starts_run else desk.workspace
        self._logbook.deeds.put({call.id: in_doubt(deed)})
        result = self._box.run(call, lent)
        if starts_run and "run" in result.data:
            settle(desk.workspace, lent, desk.context, result.data["run"])
        self._keep(deed, result)

    def _run_errands(self, calls: Sequence[Call], after: int) -> Held:
        def run(call: Call) -> Held:
            workspace = self._desk.workspace
            with workspace.db.connection_context():
                try:
                    result = self._box.run(call, workspace)
                    result = result if result.is_error else self._delegate(self, call)
                except Waiting as waiting:
                    return waiting.held
                deed = self._begun(call, after)
                # What a subagent left half done must not be saved as if it were whole.
                self._keep(
                    replace(deed, nature="drafted") if result.is_error and result.data.get("changed") else deed, result
                )
                self._fire_hooks(call.id)
                return {}

        # They need the turn's context: its language, its fence on the database, and tracing switched off.
        with ContextThreadPoolExecutor(self._desk.workspace.settings.concurrency) as pool:
            return {id_: reasons for held in pool.map(run, calls) for id_, reasons in held.items()}

    def _begun(self, call: Call, after: int) -> Deed:
        tool, attempt = self._known(call.tool), self._logbook.page().attempt
        subject, nature = subject_of(tool, call), nature_of(tool)
        return Deed(call=call, number=next(self._numbers), after=after, attempt=attempt, subject=subject, nature=nature)

    def _known(self, name: str) -> Tool | None:
        """A write that is denied by name is still a write that was refused."""
        return self._box.tools.get(name) or next((tool for tool in declared_tools(False) if tool.name == name), None)

    def _draft(self) -> str:
        if not (draft := self._logbook.page().draft):
            draft = open_draft(self._desk.workspace)
            self._logbook.note(draft=draft)
        return draft

    def _keep(self, deed: Deed, result: Result, awaits_hooks: bool = True) -> None:
        if result.outside_text:
            self._desk.transcript.taint()
        deed = with_result(deed, result, self._known(deed.call.tool))
        self._logbook.deeds.put({deed.call.id: replace(deed, awaits_hooks=awaits_hooks)})

    def _fire_hooks(self, id_: str) -> None:
        deed = self._logbook.deeds.get(id_)
        if deed and deed.awaits_hooks:
            result = self._box.review(deed.call, Result(json.loads(deed.text), bool(deed.problem)))
            self._logbook.deeds.put({id_: replace(deed, text=result.text, awaits_hooks=False)})
            self._desk.heed(result.messages, result.stop)
