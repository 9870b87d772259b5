"""Turning declared operations into commands.

An operation is shown by the module that `views.view_module` names, which has
a function of the same name taking `(result, screen)`. If that module also has `execute(call)`, it
runs the operation instead, and may ask questions or show progress around `call.run()`.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from rumbo.cli.usage import BilingualCommand, unknown_command
from rumbo.messages import say
from rumbo.registry import CATALOG, operations_under

if TYPE_CHECKING:
    from rumbo.operations.core.declaration import Operation


class Group(BilingualCommand, click.Group):
    def __init__(self, name: str, operations: Sequence["Operation"] = (), **options: Any) -> None:
        super().__init__(name, **options)
        self._operations = {each.name.split()[-1]: each for each in operations}

    def summaries(self) -> dict[str, str]:
        return {name: str(each.description).split(". ")[0] for name, each in self._operations.items()}

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _command(self._operations[cmd_name])

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.summaries())

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in self.summaries():
            raise unknown_command(args[0], self.list_commands(ctx), ctx)
        return super().resolve_command(ctx, args)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section(say("Commands", "Órdenes")):
            formatter.write_dl([(name, text.rstrip(".")) for name, text in self.summaries().items()])
        super().format_options(ctx, formatter)


class Root(Group):
    def __init__(self) -> None:
        description = say(
            "From a question to an approved plan, a report with proof, and tasks that stay true.",
            "De una pregunta a un plan aprobado, un informe con pruebas y tareas siempre al día.",
        )
        super().__init__("rumbo", help=description, context_settings={"help_option_names": ["-h", "--help"]})
        self.params.append(click.Option(["--json"], is_flag=True, hidden=True))
        version_help = say("Show the version", "Muestra la versión")
        click.version_option(package_name="rumbo", message="rumbo %(version)s", help=version_help)(self)

    def summaries(self) -> dict[str, str]:
        return {word: say(entry.en, entry.es) for word, entry in CATALOG.items()}

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        operations = operations_under(cmd_name)
        if [each.name for each in operations] == [cmd_name]:
            return _command(operations[0])
        return Group(cmd_name, operations, help=self.summaries()[cmd_name] + ".")


def _command(operation: "Operation") -> click.Command:
    from rumbo.cli.parameters import parameters_of

    def invoke(as_json: bool, **arguments: Any) -> int:
        from rumbo.cli.call import perform

        before_command = click.get_current_context().find_root().params["json"]
        # What was not typed is left to the operation's own defaults.
        typed = {name: value for name, value in arguments.items() if value is not None and value != ()}
        return perform(operation, typed, as_json or before_command)

    json_help = say("Print one JSON object", "Imprime un objeto JSON")
    return BilingualCommand(
        operation.name.split()[-1],
        callback=invoke,
        params=[*parameters_of(operation), click.Option(["--json", "as_json"], is_flag=True, help=json_help)],
        help=str(operation.description),
    )
