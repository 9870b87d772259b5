"""Showing what the check made of a report or of one claim."""

from collections import Counter
from pathlib import Path

from rumbo.cli.screen import Screen
from rumbo.messages import Message, quoted, say
from rumbo.operations.verify import CheckedClaim, Verification
from rumbo.runs.spending import describe_usage

_LOOKS = {
    True: ("✓", "green", Message("Supported", "Respaldada")),
    False: ("✗", "red", Message("Not supported", "Sin respaldo")),
    None: ("?", "yellow", Message("Cannot tell", "No se puede saber")),
}


def check(result: CheckedClaim, screen: Screen) -> None:
    sign, colour, name = _LOOKS[result.supported]
    screen.line((f"{sign} {name}. ", colour), result.reason)
    for quote in result.quotes:
        screen.line((str(quoted(quote)), "dim"), indent=2)


def verify(result: Verification, screen: Screen) -> None:
    for sentence in result.sentences:
        sign, colour, _ = _LOOKS[sentence.supported]
        screen.line((f"{sign} ", colour), sentence.text)
        if sentence.supported:
            places = dict.fromkeys(_place(each.source, each.locator) for each in sentence.citations)
            screen.line(("; ".join(places), "dim"), indent=2)
            continue
        screen.line((sentence.reason, colour), indent=2)
        for each in sentence.citations:
            if each.quote:
                screen.line((f"{_place(each.source, each.locator)}: {quoted(each.quote)}", "dim"), indent=2)
    if result.unreadable:
        screen.line()
        screen.line((say("Could not be read", "No se pudo leer"), "bold"))
        for skipped in result.unreadable:
            screen.line(f"{_place(skipped.source)}: {skipped.reason}", indent=2)
    if not result.sentences:
        screen.line(say("The file has no sentences to check.", "El archivo no tiene frases que cotejar."))
        return
    counts = Counter(sentence.supported for sentence in result.sentences)
    screen.line()
    screen.line(
        (
            say(
                f"Supported: {counts[True]} · Not supported: {counts[False]} · Cannot tell: {counts[None]}",
                f"Con respaldo: {counts[True]} · Sin respaldo: {counts[False]} · No se puede saber: {counts[None]}",
            ),
            "bold",
        )
    )
    if result.usage.calls:
        screen.line((str(describe_usage(result.usage)), "dim"))


def _place(source: str, locator: str = "") -> str:
    path = Path(source)
    name = str(path.relative_to(Path.cwd())) if path.is_relative_to(Path.cwd()) else source
    return f"{name} · {locator}" if locator else name
