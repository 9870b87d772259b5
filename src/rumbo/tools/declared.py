"""Which operations a model is offered, and each of them as a tool."""

from contextlib import suppress
from functools import cache, partial
from typing import Any

from rumbo.errors import RumboError
from rumbo.operations.core.declaration import Effect, Operation
from rumbo.operations.core.signature import Json, checked_arguments, parameters
from rumbo.operations.core.workspace import Workspace
from rumbo.registry import operations_under
from rumbo.store.database import writing
from rumbo.tools.documents import ON_DOCUMENTS, shown_to_a_model
from rumbo.tools.outside_text import quotes_outsiders
from rumbo.tools.read_set import ReadSet
from rumbo.tools.schemas import as_arguments, description_of, drop_repeats, schema_of
from rumbo.tools.shortening import PAGE, clipped, shortened, sightings
from rumbo.tools.tool import Call, Result, Tool
from rumbo.tools.whole_report import REPORT_PAGE, SMALL_REPORT_PAGE

# A new command is no tool until it is named here.
_ON_THE_PROJECT = (
    *("status", "task", "event", "free", "person", "resource", "project"),
    *("schedule", "what-if", "when", "history", "undo", "import", "memory"),
)
PLANNED_KINDS = ("research", "plan", "batch")
_COMMANDS = (*_ON_THE_PROJECT, *ON_DOCUMENTS, "check", "calculate", "verify", *PLANNED_KINDS, "runs")
_WITHHELD = ("runs trace",)
_QUOTING_OUTSIDERS = ("read", "import", "verify", "runs show", "runs ask", "runs apply", "runs cancel", *PLANNED_KINDS)
# Also what Markdown could decode to an address.
_MOST_CHANGES_NOTED = 200
_LIKE_ADDING = ("task_edit", "event_edit", "person_edit", "memory_edit")
_WITH_LONG_RESULTS = ("status", "task show", "what-if", "verify", "runs show")

# Approval, spending, the choice of model, and where files are written.
_A_PERSONS_CHOICE = {"yes", "approve", "model", "routes", "votes", "fresh", "seconds", "out", "shared"}
_OF_NO_USE_TO_A_MODEL = {"outline", "now", "others", "limit", "offset", "changes", "past", "day"}

SMALL_SET = {
    "status": "person",
    "task_list": "words all assignee due",
    "task_show": "task",
    "task_add": "title assignee priority days start due after",
    "task_edit": "task title status assignee priority days start due after",
    "task_done": "task",
    "task_remove": "task",
    "event_list": "start end people",
    "event_add": "title when minutes people tasks repeat",
    "event_edit": "event on scope title when minutes people without",
    "event_remove": "event on scope",
    "free": "people minutes start end",
    "person_list": "",
    "person_add": "name",
    "person_off": "person when",
    "schedule": "",
    "undo": "",
    "find": "query docs",
    "research": "topic docs",
    "runs_show": "run",
    "memory_add": "text",
}
"""The tools, and their arguments, that leave room in a small window."""


@cache
def declared_tools(small: bool) -> tuple[Tool, ...]:
    operations = [each for word in _COMMANDS for each in operations_under(word)]
    offered = [each for each in operations if not each.person_only and each.name not in _WITHHELD]
    return tuple(_tool(each, small) for each in offered if not small or _name(each) in SMALL_SET)


def arguments_for(operation: Operation, given: Json) -> Json:
    """Models send null or "" for what they leave out, and one value where a list is wanted."""
    lists = {each.name for each in parameters(operation) if each.item_members}
    kept = {name: value for name, value in given.items() if value is not None and value not in ("", [])}
    listed = {name: [value] if name in lists and isinstance(value, str) else value for name, value in kept.items()}
    return checked_arguments(operation, listed, _withheld_parameters(operation))


def leaves_machine(operation: Operation, arguments: Json) -> bool:
    """Research with no sources named searches the web, and a report's links are fetched to verify it."""
    if operation.name == "verify" and isinstance(text := arguments.get("text"), str) and not arguments.get("file"):
        from rumbo.workflows.verification.verdicts import cites_the_web

        with suppress(RumboError):
            return cites_the_web(text)
    by_default = operation.name == "verify" or (operation.name == "research" and not arguments.get("docs"))
    return by_default or any(arguments.get(name) for name in ("web", "urls", "search"))


def _tool(operation: Operation, small: bool) -> Tool:
    word, name = operation.name.split()[0], _name(operation)
    names = {each.name for each in parameters(operation)} - _withheld_parameters(operation)
    if small:
        names &= {*SMALL_SET[name].split(), *(each.name for each in parameters(operation) if each.required)}
    schema = schema_of(operation, names, terse=small)
    if operation.effect == Effect.READS and (operation.key or operation.name in _WITH_LONG_RESULTS):
        schema["properties"]["page"] = {"type": "integer"}
    if name in ON_DOCUMENTS:  # The toolbox knows where to look.
        schema["required"] = [each for each in schema["required"] if each != "docs"]
    description = description_of(operation, terse=small)
    if name in _LIKE_ADDING and not small:
        description += drop_repeats(schema, next(each for each in operations_under(word) if each.name.endswith("add")))
    return Tool(
        name=name,
        description=description,
        schema=schema,
        effect=operation.effect,
        perform=partial(_perform, operation, SMALL_REPORT_PAGE if small else REPORT_PAGE),
        operation=operation,
        drafted=operation.effect != Effect.READS and (word in _ON_THE_PROJECT or operation.name == "runs apply"),
        removes=is_removal(name),
        may_leave_machine=leaves_machine(operation, dict.fromkeys(names - {"docs"}, True)),
        starts_run=word in PLANNED_KINDS,
    )


def is_removal(tool: str) -> bool:
    return tool == "runs_cancel" or (tool.endswith("_remove") and not tool.startswith("mcp__"))


def _name(operation: Operation) -> str:
    return operation.name.replace(" ", "_").replace("-", "_")


def _withheld_parameters(operation: Operation) -> frozenset[str]:
    return frozenset(
        each.name
        for each in parameters(operation)
        if (each.name in _A_PERSONS_CHOICE | _OF_NO_USE_TO_A_MODEL and operation.name != "read")
        or each.name.startswith("max_")
        or each.name.endswith("_model")
    )


def _perform(operation: Operation, characters: int, workspace: Workspace, call: Call) -> Result:
    # A result that is cut short by default is asked for as far as this page, and one more to tell if it goes on.
    is_cut_short = any(each.name == "limit" and each.default for each in parameters(operation))
    limit: dict[str, Any] = {"limit": call.page * PAGE + 1} if is_cut_short else {}
    try:
        if operation.name in ON_DOCUMENTS:
            data = shown_to_a_model(operation, workspace, call, limit)
        else:
            data = shortened(_result(operation, workspace, call, limit), operation.key, call.page, characters)
    except RumboError as error:
        data = {"error": {"code": error.code, "message": clipped(as_arguments(error.message, operation))}}
        failed = True
    else:
        failed = False
        if is_cut_short:
            data.pop("total", None)
        if workspace.draft and "applied" in data:  # Whether it is applied is not decided yet.
            data = {name: value for name, value in data.items() if name not in ("applied", "id")}
            data.setdefault("changes", [])
    return Result(data, failed, _is_outside_text(operation, workspace, call, data, failed))


def _result(operation: Operation, workspace: Workspace, call: Call, limit: Json) -> Any:
    """What a read shows is noted, and an edit over anything else is rolled back."""
    perform = partial(operation.function, workspace, **call.arguments, **limit)
    word, *verb = operation.name.split()
    if not call.reader or word not in _ON_THE_PROJECT:
        return perform()
    read = ReadSet(workspace.db, call.reader)
    if operation.effect == Effect.READS:
        result = perform()
        read.note(sightings(result, operation.key, call.page))
        return result
    with writing(workspace.db):
        result = perform()
        records, changes = sightings(result, None, 1), result.changes[:_MOST_CHANGES_NOTED]
        if verb in (["edit"], ["done"], ["remove"]):
            read.refuse_if_stale(call, changes, *(each.values["id"] for each in records[:1]))
        read.note([each._replace(shown=()) for each in records], changes)
    return result


def _is_outside_text(operation: Operation, workspace: Workspace, call: Call, data: Json, failed: bool) -> bool:
    word = operation.name.split()[0]
    if word == "calculate":  # It quotes the documents that its inputs name.
        return any("@" in each or "[" in each for each in call.arguments.get("inputs", ()))
    if word in ("find", "documents"):
        return bool(data.get(operation.key or "") or data.get("warnings"))
    if operation.name in _QUOTING_OUTSIDERS:
        return True
    if word not in _ON_THE_PROJECT or word in ("when", "memory"):
        return False
    try:
        return quotes_outsiders(workspace, call.arguments, data, failed=failed)
    except RumboError:  # What stops this look has stopped the operation too, which then read nothing.
        return not failed
