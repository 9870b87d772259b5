"""The `rumbo` command."""

import codecs
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from io import TextIOWrapper

import click

from rumbo.cli.commands import Root
from rumbo.cli.screen import Screen, is_utf8
from rumbo.cli.usage import usage_error
from rumbo.errors import RumboError, cause_of
from rumbo.gc_tuning import skip_final_collection
from rumbo.messages import Language, Message, say, speaking
from rumbo.settings import load_settings, system_language

_INTERRUPTED = 130
_IN_ASCII = {
    sign: plain
    for plain, signs in {
        "OK": "✓✔✅",
        "X": "✗",
        "->": "→",
        "<->": "⇄",
        ">=": "≥",
        "<=": "≤",
        "!=": "≠",
        "~": "≈",
        "-": "–—―‐‑‒−─━•·",
        '"': "“”«»",
        "'": "‘’",
        "<": "‹◀",
        ">": "›",
        "^": "↑",
        "v": "↓▼",
        "|": "│",
        "+": "┤├┬┴╭╮╯╰†",
        "#": "█▓■",
        "=": "▒▔",
        "*": "●◆▪",
        "o": "○◦",
        "x": "×",
        "[ ]": "☐",
        "[x]": "☑☒",
        "EUR": "€",
    }.items()
    for sign in signs
}


def main() -> None:
    _tolerate_encodings()
    _leave_out_postgres()
    try:
        status = run(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os._exit(0)
    except OSError as error:  # Such as output to a full disk, so it cannot be said on standard output.
        cause = cause_of(error)
        stopped = Message(f"The command could not finish: {cause.en}.", f"La orden no ha podido terminar: {cause.es}.")
        click.echo(f"{stopped.in_(_language())} {error.filename or ''}".strip(), err=True)
        os._exit(1)
    if status == _INTERRUPTED:
        os._exit(status)  # Threads waiting on a model would hold up a normal exit.
    skip_final_collection(status)
    sys.exit(status)


def run(arguments: Sequence[str]) -> int:
    """Runs one command and returns its exit status."""
    as_json = "--json" in arguments
    with speaking(_language()):
        try:
            return int(Root().main(list(arguments), "rumbo", standalone_mode=False) or 0)
        except click.exceptions.NoArgsIsHelpError as error:
            click.echo(error.format_message(), err=True)
            return _print_error(usage_error(error), as_json, status=2) if as_json else 2
        except click.UsageError as error:
            return _print_error(usage_error(error), as_json, status=2)
        except RumboError as error:
            return _print_error(error, as_json, status=1)
        except click.Abort as abort:
            advice = " ".join(getattr(abort.__cause__, "__notes__", []))
            message = f"{say('Interrupted.', 'Interrumpido.')} {advice}".strip()
            return _print_error(RumboError("interrupted", message, message), as_json, status=_INTERRUPTED)


def _tolerate_encodings() -> None:
    """Windows gives a pipe its old code page, which lacks most signs. No output may fail after an edit is saved."""
    codecs.register_error("in_ascii", _in_ascii)
    for stream, errors in ((sys.stdin, "replace"), (sys.stdout, "in_ascii"), (sys.stderr, "in_ascii")):
        if isinstance(stream, TextIOWrapper) and not is_utf8(stream):
            stream.reconfigure(errors=errors)


def _in_ascii(error: UnicodeError) -> tuple[str, int]:
    """A look-alike, or the letter without its accent, or else the character's escape."""
    from unicodedata import normalize

    assert isinstance(error, UnicodeEncodeError)
    sign = error.object[error.start]
    bare = normalize("NFKD", sign).replace("⁄", "/").encode("ascii", "ignore").decode()
    return _IN_ASCII.get(sign) or bare or sign.encode("ascii", "backslashreplace").decode(), error.start + 1


def _leave_out_postgres() -> None:
    """peewee imports PostgreSQL's driver whenever it is installed, which doubles the time of a task command."""
    with suppress(RumboError):
        if not load_settings().database_url:
            sys.modules["psycopg"] = None  # type: ignore[assignment]


def _language() -> Language:
    try:
        return load_settings().lang
    except RumboError:  # The command itself will report it.
        return system_language()


def _print_error(error: RumboError, as_json: bool, status: int) -> int:
    from rumbo.operations.core.signature import error_json

    screen = Screen(as_json)
    if as_json:
        screen.json(error_json(error))
    else:
        screen.note(error.message, "red")
    return status
