"""Writes docs/commands.md from the declared operations: python scripts/command_reference.py"""

from pathlib import Path

import click

from rumbo.cli.parameters import parameters_of
from rumbo.operations.core.declaration import Effect
from rumbo.registry import every_operation

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"
OPENING = """# Commands

Written by `scripts/command_reference.py` from the program itself; `rumbo COMMAND --help` says the same, in Spanish
too. Every command takes `--json`. [Scripts and APIs](api.md) has the exit statuses and the other conventions.
"""
EFFECTS = {Effect.READS: "Reads", Effect.WRITES: "Writes", Effect.IRREVERSIBLE: "Cannot be undone"}


def section(operation):
    context = click.Context(click.Command(operation.name))
    rows = filter(None, (each.get_help_record(context) for each in parameters_of(operation)))
    table = [f"| `{cell(name)}` | {cell(about)} |" for name, about in rows]
    facts = [EFFECTS[operation.effect], *(["never a model's tool"] if operation.tool is None else [])]
    lines = [f"## rumbo {operation.name}", "", f"{operation.description.en} *{'; '.join(facts)}.*"]
    return "\n".join([*lines, *(["", "| | |", "|---|---|", *table] if table else [])]) + "\n"


def cell(text):
    return " ".join(text.split()).replace("|", r"\|")


def reference():
    return "\n".join([OPENING, *map(section, every_operation())])


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
