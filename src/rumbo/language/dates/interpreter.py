"""Parses a phrase in whichever language it is written, or says why it cannot."""

from importlib import import_module
from typing import Any

from rumbo.language.dates import grammar  # noqa: F401
from rumbo.language.dates.errors import Unreadable
from rumbo.language.dates.parser import DateToken, Parser, lattice_of, plain, tokenize, unknown_positions
from rumbo.messages import Language, Message

_MOST_TOKENS = 60
_MONTH_FIRST = ("US", "PH", "PR", "GU", "FM", "MH")
_EXAMPLES = {
    "When": Message(
        "Write it like “next Tuesday at 4pm”, “3 to 7 March” or “2031-03-03 10:00”",
        "Escríbelo como «el próximo martes a las 16:00», «del 3 al 7 de marzo» o «2031-03-03 10:00»",
    ),
    "Repetition": Message(
        "Write it like “every Monday until June”, “daily, 10 times” or FREQ=WEEKLY;BYDAY=MO",
        "Escríbelo como «cada lunes hasta junio», «a diario, 10 veces» o FREQ=WEEKLY;BYDAY=MO",
    ),
}


def meanings(phrase: str, symbol: str, language: Language, country: str | None = None) -> list[Any]:
    """What the phrase may mean as a "When" or as a "Repetition", likeliest first."""
    text = plain(phrase)
    tokens = tokenize(text)
    if len(tokens) > _MOST_TOKENS:
        raise too_long()
    month_first = language == "en" and puts_month_first(country or "US")
    attempts = []
    for name in ("spanish", "english") if language == "es" else ("english", "spanish"):
        lattice = lattice_of(tokens, import_module(f"{__package__}.{name}").WORDS)
        parser, unknown = Parser(lattice, month_first=month_first), unknown_positions(lattice)
        if not unknown and (found := parser.whole(symbol)):
            return found
        attempts.append((unknown, parser))
    unknown, parser = min(attempts, key=lambda attempt: len(attempt[0]))
    if not unknown and parser.objection:
        raise parser.objection
    # Accents aside, the plain text usually lines up with what was typed, which is better to quote.
    cause = _cause(phrase if len(phrase) == len(text) else text, tokens, unknown, parser, symbol)
    raise Unreadable(f"{cause.en}. {_EXAMPLES[symbol].en}", f"{cause.es}. {_EXAMPLES[symbol].es}")


def too_long() -> Unreadable:
    return Unreadable("it is too long for a date. Shorten it", "es demasiado largo para ser una fecha. Acórtalo")


def _cause(typed: str, tokens: list[DateToken], unknown: list[int], parser: Parser, symbol: str) -> Message:
    if unknown:
        first = tokens[unknown[0]]
        word = typed[first.start :].split()[0].rstrip(",.;")
        return Message(f"“{word}” is not part of a date", f"«{word}» no forma parte de una fecha")
    if symbol == "Repetition" and parser.whole("Beats"):
        return Message("it does not say clearly how often", "no queda claro cada cuánto se repite")
    if parser.whole("Amount"):
        return Message("it says how long, but not when", "dice cuánto dura, pero no cuándo")
    if reach := parser.reach(symbol):
        rest = typed[tokens[reach].start :].strip()
        return Message(f"“{rest}” does not fit with what comes before", f"«{rest}» no encaja con lo anterior")
    if symbol == "Repetition":
        return Message("it does not say how often", "no dice cada cuánto se repite")
    return Message("it does not name a day or a time", "no indica un día ni una hora")


def puts_month_first(country: str | None) -> bool:
    return (country or "")[:2].upper() in _MONTH_FIRST
