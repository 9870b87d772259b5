"""Reading a tool's result into the logbook's terms."""

import re
from dataclasses import replace

import msgspec

from rumbo.assistant.logbook import Deed, Nature
from rumbo.assistant.messages import RECORD_ID
from rumbo.messages import say
from rumbo.operations.core.declaration import Effect
from rumbo.operations.project.results import Notice
from rumbo.project.phrases import Echo
from rumbo.tools.tool import Call, Result, Tool


def nature_of(tool: Tool | None) -> Nature:
    if tool is None or tool.effect == Effect.READS:
        return "read"
    return "drafted" if tool.drafted else "direct"


def subject_of(tool: Tool | None, call: Call) -> str:
    """What the call is about: its first required argument."""
    names = tool.schema.get("required", [])[:1] if tool else []
    return next((value for name in names if isinstance(value := call.arguments.get(name), str)), "")


def with_result(deed: Deed, result: Result, tool: Tool | None) -> Deed:
    data, deed = result.data, replace(deed, text=result.text)
    if result.is_error:
        code, message = data["error"]["code"], data["error"]["message"]
        deed = replace(deed, problem=_for_the_person(code, message), code=code)
        if code != "ambiguous_name":
            return deed
        advised = Result(data | {"next": "Ask the person which one they mean, unless they have already said."})
        return replace(deed, text=advised.text, candidates=tuple(RECORD_ID.findall(message)))
    if deed.nature == "direct":
        if not (tool and tool.starts_run):
            return deed
        halt = data.get("error")
        return replace(deed, problem=halt["message"][:500]) if halt else replace(deed, run=data["run"])
    if deed.nature == "read":
        return deed
    warnings = data.get("warnings", [])
    # One that was already as asked has no changes, and is named by the result.
    as_it_was = {each["id"]: each["title"] for each in data.values() if isinstance(each, dict) and "title" in each}
    return replace(
        deed,
        touched={change["id"]: change["name"] for change in data.get("changes", [])} or as_it_was,
        warnings=tuple(msgspec.convert({"id": None} | each, Notice) for each in warnings),
        readings=tuple(msgspec.convert({"alternatives": []} | each, Echo) for each in data.get("readings", [])),
    )


def _for_the_person(code: str, message: str) -> str:
    """A refusal is worded for the model, in terms of its arguments."""
    if code == "bad_arguments":
        return say("The model did not ask for it properly.", "El modelo no lo pidió correctamente.")
    if code == "stale_edit":
        return say("It was edited after the assistant read it.", "Se editó después de que el asistente lo leyera.")
    if code == "read_in_part":
        return say("Its description is too long to rewrite.", "Su descripción es demasiado larga para reescribirla.")
    insisting = say("ask to go ahead anyway", "pide hacerlo de todos modos")
    return re.sub(r"\b(?:use|usa) `force`", insisting, message)[:500] or code


def in_doubt(deed: Deed) -> Deed:
    """What stands in the logbook while a call acts outside the database, in case the process dies meanwhile."""
    doubt = say(
        "It was interrupted, and may or may not have taken effect. It was not repeated.",
        "Se interrumpió y puede haber tenido efecto o no. No se ha repetido.",
    )
    result = Result({"error": {"code": "interrupted", "message": doubt}}, is_error=True)
    return replace(with_result(deed, result, None), uncertain=True)


def declined(deed: Deed, feedback: str) -> Deed:
    result = Result({"error": {"code": "declined", "message": f"The person did not allow it, and says: {feedback}"}})
    return replace(deed, text=result.text, problem=say("You declined it.", "Lo rechazaste."), declined=True)


def as_repeat(deed: Deed, earlier: Deed) -> Deed:
    note = "Not run again: this very call was already made in this turn. Its result was:"
    return replace(deed, nature="read", text=f"{note} {earlier.text}")
