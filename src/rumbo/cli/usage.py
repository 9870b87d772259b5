"""Help pages and usage errors in the reader's language; click has them in English only."""

import re

import click

from rumbo.errors import RumboError
from rumbo.messages import say


def _pairs(text: str) -> dict[str, str]:
    return {pair.partition("=")[0]: pair.partition("=")[2] for pair in text.split()}


_PLACEHOLDERS = _pairs(
    "OPTIONS=OPCIONES COMMAND=ORDEN CLAIM=AFIRMACIÓN CODE=CÓDIGO DAYS=DÍAS EVENT=EVENTO EVIDENCE=PRUEBA "
    "FEEDBACK=COMENTARIO FILE=ARCHIVO GOAL=META INSTRUCTION=INSTRUCCIÓN ITEM=ELEMENTO MODEL=MODELO NAME=NOMBRE "
    "PATH=RUTA PERSON=PERSONA PHRASE=FRASE PROJECT=PROYECTO QUERY=CONSULTA REQUEST=PETICIÓN RESOURCE=RECURSO "
    "RULE=REGLA RUN=EJECUCIÓN STATUS=ESTADO TASK=TAREA TEXT=TEXTO TITLE=TÍTULO TOPIC=TEMA WHEN=CUÁNDO ZONE=ZONA "
    "ACCOUNT=CUENTA ADDRESS=DIRECCIÓN CALENDAR=CALENDARIO CONVERSATION=CONVERSACIÓN DATE=FECHA DOMAIN=DOMINIO "
    "KIND=TIPO MEMORY=RECUERDO OTHERS=OTROS WORDS=PALABRAS"
)
# Commands are in English. These are only to suggest the right one.
_COMMANDS = _pairs(
    "agenda=event añadir=add aplicar=apply aprobar=approve ausencia=off ayuda=--help borrar=remove buscar=find "
    "documentos=documents leer=read "
    "cambiar=edit configurar=setup crear=add deshacer=undo ejecuciones=runs eliminar=remove equipo=person "
    "estado=status hecha=done help=--help huecos=free informe=research investigar=research lote=batch mostrar=show "
    "nivelar=schedule nueva=add preguntar=ask reanudar=resume reunión=event tarea=task terminar=done "
    "vacaciones=off ver=show listar=list proyecto=project planificar=plan historial=history quitar=remove"
)


def placeholder(text: str) -> str:
    """What stands for a value in help, such as FILE."""
    return say(text, re.sub(r"[A-Z]+", lambda found: _PLACEHOLDERS.get(found[0], found[0]), text))


class BilingualCommand(click.Command):
    def format_usage(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        pieces = " ".join(self.collect_usage_pieces(ctx))
        formatter.write_usage(ctx.command_path, placeholder(pieces), say("Usage: ", "Uso: "))

    def format_arguments(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        self._format_parameters(ctx, formatter, click.Argument, say("Arguments", "Argumentos"))

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        self._format_parameters(ctx, formatter, click.Option, say("Options", "Opciones"))

    def get_help_option(self, ctx: click.Context) -> click.Option | None:
        option = super().get_help_option(ctx)
        if option:
            option.help = say("Show this help", "Muestra esta ayuda")
        return option

    def _format_parameters(
        self, ctx: click.Context, formatter: click.HelpFormatter, kind: type[click.Parameter], heading: str
    ) -> None:
        records = [each.get_help_record(ctx) for each in self.get_params(ctx) if isinstance(each, kind)]
        required = say("[required]", "[obligatorio]")
        if rows := [(row[0], row[1].replace("[required]", required)) for row in records if row]:
            with formatter.section(heading):
                formatter.write_dl(rows)


def unknown_command(word: str, known: list[str], ctx: click.Context) -> click.UsageError:
    from difflib import get_close_matches

    meanings = {name: name for name in known} | {k: v for k, v in _COMMANDS.items() if v in (*known, "--help")}
    message = say(f"There is no command “{word}”.", f"No existe la orden «{word}».")
    for near in get_close_matches(word.lower(), meanings, 1):
        message += say(f" Did you mean “{meanings[near]}”?", f" ¿Quisiste decir «{meanings[near]}»?")
    return click.UsageError(message, ctx)


def usage_error(error: click.UsageError) -> RumboError:
    path = error.ctx.command_path if error.ctx else "rumbo"
    english = error.format_message()
    if isinstance(error, click.exceptions.NoArgsIsHelpError):
        english = "A command is missing."
    return RumboError("usage", f"{english} See {path} --help.", f"{_in_spanish(error)} Consulta {path} --help.")


def _in_spanish(error: click.UsageError) -> str:
    match error:
        case click.exceptions.NoArgsIsHelpError():
            return "Falta la orden."
        case click.NoSuchOption():
            hint = f" ¿Quisiste decir {error.possibilities[0]}?" if error.possibilities else ""
            return f"No existe la opción {error.option_name}.{hint}"
        case click.BadOptionUsage():
            return f"A la opción {error.option_name} le falta o le sobra un valor."
        case click.MissingParameter(param=click.Parameter() as parameter):
            return f"Falta {parameter.get_error_hint(error.ctx)}."
        case click.BadParameter(param=click.Parameter() as parameter):
            choices = getattr(parameter.type, "choices", None)
            expected = f"uno de estos valores: {', '.join(choices)}" if choices else "un número"
            return f"{parameter.get_error_hint(error.ctx)} espera {expected}."
    extra = r"Sobra «\1». Un texto con espacios va entre comillas."
    return re.sub(r"Got unexpected extra arguments? \((.*)\)", extra, error.format_message())
