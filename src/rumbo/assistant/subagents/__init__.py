"""Subagents, each defined in a small file: those beside this one, and the user's own in the home folder."""

import re
import tomllib
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Annotated

import msgspec

from rumbo.errors import RumboError, cause_of
from rumbo.messages import Message, say
from rumbo.operations.core.declaration import Effect
from rumbo.operations.core.workspace import Workspace
from rumbo.settings import Settings
from rumbo.tools.tool import Call, Result, Tool

DELEGATE = "delegate"

_LARGEST_FILE = 100_000

Text = Annotated[str, msgspec.Meta(min_length=1)]


class Subagent(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """`tools` are names or patterns such as "task_*". With no `model`, it uses the assistant's.

    "{reading_method}" in its `prompt` stands for how the readers of a research run are told to read.
    """

    purpose: Text
    prompt: Text
    tools: list[str]
    model: str | None = None

    @property
    def instructions(self) -> str:
        method = files("rumbo.workflows.shared").joinpath("reading_method.txt").read_text(encoding="utf-8")
        return self.prompt.replace("{reading_method}", method.strip()).strip()


def subagents_of(settings: Settings) -> dict[str, Subagent]:
    """By name. The user's file replaces a built-in one of the same name."""
    folders = (Path(__file__).parent, settings.home / "subagents")
    return {path.stem: _read(path) for folder in folders for path in sorted(folder.glob("[!.]*.toml"))}


def delegating_tool(subagents: Mapping[str, Subagent]) -> Tool:
    """Performing it only checks the call: the assistant itself then runs the subagent, which may have to pause."""

    def check(workspace: Workspace, call: Call) -> Result:
        agent, brief = call.arguments.get("agent"), call.arguments.get("brief")
        if isinstance(agent, str) and agent in subagents and isinstance(brief, str) and brief.strip():
            return Result({})
        names = ", ".join(subagents)
        raise RumboError("bad_arguments", f"Give a brief and an agent: {names}.", f"Indica brief y agent: {names}.")

    purposes = " ".join(f"{name}: {each.purpose}" for name, each in subagents.items())
    properties = {"agent": {"type": "string", "enum": list(subagents)}, "brief": {"type": "string"}}
    return Tool(
        name=DELEGATE,
        label=Message("handing a job to", "delegando en"),
        description="Hand a job of many steps to a subagent. It sees only the brief, so put in it every name, date "
        f"phrase, folder and preference that matters. Several calls run in parallel. {purposes}",
        schema={"type": "object", "properties": properties, "required": ["agent", "brief"]},
        effect=Effect.READS,
        perform=check,
    )


def _read(path: Path) -> Subagent:
    try:
        if not re.fullmatch(r"[\w-]{1,40}", path.stem):
            raise ValueError(
                say(
                    "its name must be up to 40 letters, digits or dashes",
                    "su nombre admite hasta 40 letras, cifras o guiones",
                )
            )
        if path.stat().st_size > _LARGEST_FILE:
            raise ValueError(say(f"it has over {_LARGEST_FILE} bytes", f"ocupa más de {_LARGEST_FILE} bytes"))
        return msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8-sig")), Subagent)
    except (OSError, ValueError, RecursionError) as error:
        cause = cause_of(error)
        raise RumboError(
            "bad_subagent",
            f"{path} does not define a subagent: {cause.en}. It needs purpose, prompt and tools, and may have model.",
            f"{path} no define un subagente: {cause.es}. Necesita purpose, prompt y tools, y puede llevar model.",
        ) from None
