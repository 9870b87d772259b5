"""The results of `verify`, `check` and `calculate` in the terminal."""

from pathlib import Path
from typing import TYPE_CHECKING

from rumbo.cli.screen import Screen
from rumbo.messages import Message, quoted, say

if TYPE_CHECKING:
    from rumbo.operations.documents.calculations import Calculated
    from rumbo.operations.documents.verify import CheckedClaim, Verification, VerifiedSentence

_VerdictStyle = tuple[str, str, Message]
_GROUPS = _SUPPORTED, _FIGURES_MATCH, _NOT_SUPPORTED, _CANNOT_TELL = (
    ("✓", "green", Message("Supported", "Con respaldo")),
    ("≈", "cyan", Message("Only the figures match", "Solo coinciden las cifras")),
    ("✗", "red", Message("Not supported", "Sin respaldo")),
    ("?", "yellow", Message("Cannot tell", "No se puede saber")),
)


def check(result: "CheckedClaim", screen: Screen) -> None:
    sign, colour, name = _style_of(result)
    screen.line((f"{sign} {name}. ", colour), result.reason)
    for quote in result.quotes:
        screen.line((str(quoted(quote)), "dim"), indent=2)


def verify(result: "Verification", screen: Screen) -> None:
    from rumbo.runs.spending import describe_usage

    groups = {look: [each for each in result.sentences if _style_of(each) == look] for look in _GROUPS}
    for (sign, colour, name), sentences in groups.items():
        if sentences:
            screen.line((f"{name} ({len(sentences)})", "bold"))
            is_one_reason = len(sentences) > 1 and len({(each.supported, each.reason) for each in sentences}) == 1
            if is_one_reason and not sentences[0].supported:
                screen.line((sentences[0].reason, colour))
            for sentence in sentences:
                screen.line((f"{sign} ", colour), sentence.text)
                _explain(sentence, "" if is_one_reason else sentence.reason, colour, screen)
            screen.line()
    if result.unreadable:
        screen.line((say("Could not be read", "No se pudo leer"), "bold"))
        for skipped in result.unreadable:
            screen.line(f"{_place(skipped.source)}: {skipped.reason}", indent=2)
        screen.line()
    if not result.sentences:
        screen.line(say("There are no sentences to check.", "No hay frases que cotejar."))
        return
    screen.line((" · ".join(f"{name}: {len(sentences)}" for (*_, name), sentences in groups.items()), "bold"))
    if result.usage.has_spent:
        screen.line((str(describe_usage(result.usage)), "dim"))


def _style_of(result: "CheckedClaim | VerifiedSentence") -> _VerdictStyle:
    if result.supported is None:
        return _FIGURES_MATCH if result.figures == "match" else _CANNOT_TELL
    return _SUPPORTED if result.supported else _NOT_SUPPORTED


def _explain(sentence: "VerifiedSentence", reason: str, colour: str, screen: Screen) -> None:
    if sentence.supported:
        places = dict.fromkeys(_place(each.source, each.locator) for each in sentence.citations)
        screen.line(("; ".join(places), "dim"), indent=2)
        return
    if reason:
        screen.line((reason, colour), indent=2)
    for each in sentence.citations:
        if each.quote:
            screen.line((f"{_place(each.source, each.locator)}: {quoted(each.quote)}", "dim"), indent=2)


def _place(source: str, locator: str = "") -> str:
    path = Path(source)
    name = str(path.relative_to(Path.cwd())) if path.is_relative_to(Path.cwd()) else source
    return f"{name} · {locator}" if locator else name


def calculate(result: "Calculated", screen: Screen) -> None:
    from rumbo.report.workings import MOST_TERMS, quantity, worked_formula

    for it in result.calculations:
        screen.line(f"{it.name} = {worked_formula(it)} = ", (quantity(it), "bold"))
        cited = [citation for each in it.inputs for citation in each.citations]
        for each in list(dict.fromkeys(cited))[:MOST_TERMS]:
            screen.line((f"{Path(each.source).name} · {each.locator}: {quoted(each.quote)}", "dim"), indent=2)
    for refused in result.refused:
        screen.line((f"✗ {refused.name}: ", "red"), refused.reason)
