"""Parsing constraints from the user's words, in English and Spanish, and saying how each was read."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta
from itertools import islice
from textwrap import shorten
from typing import NamedTuple

from rumbo.exchange.tables.cells import HOURS_A_DAY
from rumbo.language.decimals import decimal_text
from rumbo.language.words import fold, words
from rumbo.messages import Language, Message
from rumbo.workflows.planning.plan import MOST_CONSTRAINTS, Constraint, ConstraintKind, Finding
from rumbo.workflows.planning.step_parser import FieldParser, length_in
from rumbo.workflows.shared.plan_files import bad_plan

_LONGEST_DATE_WORDS = 9
_LONGEST_STATEMENT = 400
_MOST_MARKERS = 12
_LONGEST_TITLE = 200


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_MUST = r"(?:must|should|has to|have to|needs? to|debe|deben|tiene que|tienen que|ha de|han de)"
_DONE = r"(?:done|finished|completed?|ready|list[oa]s?|terminad[oa]s?|acabad[oa]s?|hech[oa]s?)"
FILLER = _pattern(
    rf"^(?:(?:and|but|y|pero|we|hay que|tenemos que|debemos|necesitamos|quiero|queremos|{_MUST})\s+)+"
    rf"|(?:(?:^|\s+)(?:{_MUST}|{_DONE}|be|is|are|estar|es|va|van|ir|come|comes|go|goes|happens?|hacerse|only|solo))+$"
)
INNER_FILLER = _pattern(rf"\b{_MUST} (?:be|estar|ser) |^(?:se )?(?:termine|acabe)n? ")
WHOLE = words(
    "all everything it this the whole plan project work finish end done ready start begin we i need want to "
    "d would like have get be is out live up running over wrapped complete should of us quiero queremos nos gustaria "
    "que tener tiene este estar quede hecho terminado hay "
    "todo el la lo proyecto trabajo terminar acabar listo empezar empezamos comenzar comenzamos fin terminarlo tenerlo"
)
AT_THE_LATEST = _pattern(r",? (?:at the latest|como muy tarde|a m[aá]s tardar)$")
DEADLINE = _pattern(
    r"\b(?:(?P<strict>before|antes del?)|(?P<span>within|in(?= \w+ (?:days|weeks|months))|"
    r"en(?= \w+ (?:d[ií]as|semanas|meses))"
    r"|en un plazo de|en menos de|in under|in less than)|no later than|due(?: by| on)?|by|deadline(?: is| of)?|"
    r"(?:fecha l[ií]mite|plazo)(?: es)?|para|como muy tarde|a m[aá]s tardar|vence)\b:?\s*"
)
START = _pattern(
    r"\b(?:not before|no antes del?|a partir del?|(?:starts?|starting|begins?|beginning)(?: on| from| date)?|"
    r"empez\w+|empieza|comenz\w+|comienza|(?:fecha de )?inicio)\b:?\s*"
)
DATED: dict[ConstraintKind, re.Pattern[str]] = {"start": START, "deadline": DEADLINE}
CANNOT_START = r"(?:can ?not|can['’]t|must not|may not|no pueden?|no deben?) (?:start|begin|empezar|comenzar)"
WAITS = _pattern(
    rf"(?P<then>.+?) (?:{CANNOT_START} (?:until|before|hasta(?: que)?|antes del?|sin)|depends? on|dependen? del?|"
    r"after|despu[eé]s del?|tras) (?P<work>.+)"
)
PRECEDES = (
    _pattern(r"(?:first|primero) (?P<work>.+?),? (?:and |y )?(?:then|luego|despu[eé]s) (?P<then>.+)"),
    _pattern(r"(?:before|antes de) (?P<then>.+?), (?P<work>.+)"),
    _pattern(r"(?P<work>.+?) (?:before|antes (?:de que|del?|que)|→|->) (?P<then>.+)"),
)
_DOING = r"(?:do |handle |hacer |(?:encargarse|ocuparse) del? )?"
OWNERS = (
    _pattern(rf"(?:only|s[oó]lo|solamente|[uú]nicamente) (?P<who>.+?) (?:can|may|pueden?|saben?) {_DOING}(?P<work>.+)"),
    _pattern(r"(?:the |el )?(?:team|equipo)(?::| is| es| son| somos) ?(?P<who>.+)(?P<work>)"),
    _pattern(rf"(?P<work>.+? (?:{_MUST}|can only) (?:be|ser) \w+) (?:by|por) (?P<who>.+)"),
    _pattern(r"(?P<who>.+?) (?:is (?:responsible for|in charge of)|se (?:encarga|ocupa) del?) (?P<work>.+)"),
)
# "Budget must stay low" reads the same, so these need a person who is known.
KNOWN_OWNER = _pattern(rf"(?P<who>.+?) (?:{_MUST}|does|owns|handles|hace) (?!not |no |be |estar ){_DOING}(?P<work>.+)")
BARRED = _pattern(
    r"(?P<who>.+?) (?:can ?not|can['’]t|must not|may not|should not|no pueden?|no deben?|no saben?) "
    rf"{_DOING}(?P<work>.+)"
)
CAPACITY = _pattern(
    r"(?P<who>.+?)(?::|,| (?:only |s[oó]lo )?(?:has|have|works?|is available|can (?:only )?(?:work|give|spend)|tienen?|"
    r"tengo|disponen? de|trabaja|pueden? (?:dedicar\w*|trabajar)))"
    r"(?: (?:only|just|at most|up to|max\w*\.?|s[oó]lo|como (?:mucho|m[aá]ximo)|m[aá]x\w*\.?|hasta|for))* "
    r"(?P<amount>[\w.,]+ ?(?:h|hrs?|hours?|horas?|d|days?|d[ií]as?))(?: available| free| disponibles?| libres?)?"
    r"(?:(?P<week> ?(?:a|per|each|/|a la|por|cada) ?(?:week|semana)| weekly| semanales)"
    r"|(?P<day> ?(?:a|per|each|/|al|por|cada) ?(?:day|d[ií]a)| daily| diarias)"
    r"| in (?:all|total)| en total)?(?: available| for (?:this|it)| disponibles?| para esto)?"
)
# What a goal may ask for, besides the goal, that no rule above reads.
DEMAND = _pattern(
    r"\b(?:with|con|without|sin|under|at most|no more than|como m\w+|menos de|budget|presupuesto de|only|s[oó]lo|"
    r"before|after|antes|despu[eé]s|must|deben?|by|while|mientras|keeping|using|usando|but|pero)\b|[$€£]"
)
CLAUSE_END = re.compile(
    r";|(?<!\b[A-Z])(?<![ap]\.m)[.!?](?:\s+|$)|\n"
    r"|,?\s+(?:and|y|but|pero)\s+(?=only\b|s[oó]lo\b|[A-Z]\w+ (?:has|can|tiene|no) )"
)
COMMA = re.compile(r"(,\s+(?!\d{4}\b))")
STEP_NUMBER = _pattern(r"(?:(?:the |el )?(?:step|paso) |#)?(\d{1,2})")
NEGATION = _pattern(r"\b(?:not|no|never|nunca|nothing|nada|cannot)\b|n['’]t\b")


class _Dated(NamedTuple):
    """A text in four parts, of which the `marker` is a word such as "by"."""

    before: str
    marker: str
    phrase: str
    after: str
    day: date


def constraints_in_goal(goal: str, reader: FieldParser, goals: Sequence[str] = ()) -> list[Constraint]:
    """The first clause is the goal itself, with perhaps its dates. Every other clause is a constraint."""
    first, *rest = _clauses(goal, reader) or [goal]
    found = []
    for kind, pattern in DATED.items():
        if dated := _dated(pattern, first, reader):
            found.append(Constraint(kind=kind, text=dated.marker + dated.phrase, day=dated.day))
            first = f"{dated.before} {dated.after}".strip()
    if demand := DEMAND.search(first):
        found.append(Constraint(kind="other", text=first[demand.start() :] if demand[0].isalpha() else first))
    return [*found, *(read_constraint(clause, reader, goals) for clause in rest)]


def title_of(goal: str) -> str:
    """Its first sentence, since the rest is listed as constraints."""
    return shorten(next(filter(None, map(str.strip, CLAUSE_END.split(goal))), goal), _LONGEST_TITLE, placeholder="…")


def constraints_in(text: str, reader: FieldParser, goals: Sequence[str] = ()) -> list[Constraint]:
    return [read_constraint(clause, reader, goals) for clause in _clauses(text, reader)]


def read_constraint(text: str, reader: FieldParser, goals: Sequence[str] = ()) -> Constraint:
    """One statement. A step's number is read as its goal, which stays true when steps are moved."""
    text = " ".join(text.split()).strip(" .")
    readings = _readings(text, reader) if len(text) <= _LONGEST_STATEMENT else iter(())
    found = next(readings, Constraint(kind="other", text=text))
    return replace(found, work=_work(found.work, goals), then=_work(found.then, goals))


def merged(earlier: Iterable[Constraint], later: Iterable[Constraint], language: Language) -> tuple[Constraint, ...]:
    """Both together, each with its meaning."""
    by_subject = {each.subject: each for each in (*earlier, *later)}
    if len(by_subject) > MOST_CONSTRAINTS:
        raise bad_plan(
            f"There are {len(by_subject)} constraints, and a plan takes {MOST_CONSTRAINTS}. Drop some.",
            f"Hay {len(by_subject)} restricciones y un plan admite {MOST_CONSTRAINTS}. Quita algunas.",
        )
    return tuple(replace(each, meaning=_meaning(each).in_(language)) for each in by_subject.values())


def overridden(stated: Iterable[Constraint], standing: Sequence[Constraint], language: Language) -> Iterator[Finding]:
    """What was stated and does not stand, since a later statement says otherwise."""
    meanings = {each.subject: each.meaning for each in standing}
    for each in stated:
        if (old := _meaning(each).in_(language)).casefold() != (new := meanings[each.subject]).casefold():
            text = Message(
                f"Two constraints disagree, so “{old}” was not checked. This one stands: {new}.",
                f"Dos restricciones se contradicen, así que no se ha comprobado «{old}». Vale esta: {new}.",
            )
            yield Finding("overridden", (), text.in_(language))


def date_phrases(text: str, reader: FieldParser) -> list[str]:
    """The words that give a statement its date."""
    return [dated.phrase for pattern in (DEADLINE, START) if (dated := _dated(pattern, text, reader))]


def _clauses(text: str, reader: FieldParser) -> list[str]:
    """A comma parts two clauses only if what follows it can be read alone, and not as the end of a list of names."""
    clauses: list[str] = []
    for sentence in filter(None, map(str.strip, CLAUSE_END.split(text))):
        head, *parts = COMMA.split(sentence)
        clauses.append(head)
        for comma, part in zip(parts[::2], parts[1::2], strict=True):
            stands_alone = read_constraint(part, reader).kind != "other" and not _is_naming(clauses[-1], reader)
            clauses[-1:] = [clauses[-1], part] if stands_alone else [clauses[-1] + comma + part]
    return clauses


def _is_naming(text: str, reader: FieldParser) -> bool:
    names = reader.names(bare := re.sub(r"(?i)^(?:only|s[oó]lo) ", "", text))
    return bool(names) and (bare != text or all(map(reader.knows, names)))


def _readings(text: str, reader: FieldParser) -> Iterator[Constraint]:
    plain = re.sub(r"(?i)^(?=(?:s[oó]lo )?tengo )", "yo ", FILLER.sub("", text) or text)
    if (found := CAPACITY.fullmatch(plain)) and (length := length_in(found["amount"])):
        hours = length.amount * (HOURS_A_DAY if length.unit == "days" else 1)
        if hours > 0 and len(people := reader.names(found["who"])) == 1:
            constraint = Constraint(kind="capacity", text=text, people=people, hours=hours)
            yield replace(constraint, per="week" if found["week"] else "day" if found["day"] else "plan")
    waiting = re.sub(rf"{CANNOT_START} (?:until|before|hasta|antes del?)", "not before", text, flags=re.IGNORECASE)
    for kind, pattern in DATED.items():
        if (dated := _dated(pattern, waiting, reader)) and not dated.after:
            if not NEGATION.search(dated.before):
                work = "" if {*words(FILLER.sub("", dated.before))} <= {*WHOLE} else dated.before
                yield Constraint(kind=kind, text=text, work=work, day=dated.day)
            return
    for pattern in (WAITS, *PRECEDES):
        if found := pattern.fullmatch(text):
            if not NEGATION.search(f"{found['work']} {found['then']}"):
                yield Constraint(kind="order", text=text, work=found["work"], then=found["then"])
            return
    for pattern in (BARRED, *OWNERS, KNOWN_OWNER):
        found = pattern.fullmatch(plain)
        people = reader.names(found["who"]) if found else ()
        if found and people and (pattern is not KNOWN_OWNER or all(map(reader.knows, people))):
            yield Constraint(
                kind="not_owner" if pattern is BARRED else "owner",
                text=text,
                work=found["work"],
                people=people,
            )


def _dated(pattern: re.Pattern[str], text: str, reader: FieldParser) -> _Dated | None:
    if pattern is DEADLINE and (ending := AT_THE_LATEST.search(text)):
        tokens = text[: ending.start()].split()
        for start in range(max(0, len(tokens) - _LONGEST_DATE_WORDS), len(tokens)):
            if days := reader.days(phrase := " ".join(tokens[start:])):
                return _Dated(" ".join(tokens[:start]).removesuffix(" by"), "", phrase, "", days[1])
    for marker in islice(pattern.finditer(text), _MOST_MARKERS):
        rest, kinds = text[marker.end() :].split(), marker.groupdict()
        for count in range(min(len(rest), _LONGEST_DATE_WORDS), 0, -1):
            phrase = " ".join(rest[:count]).rstrip(",)")
            wordings = (f"in {phrase}", f"en {phrase}") if kinds.get("span") else (phrase,)
            if days := next(filter(None, map(reader.days, wordings)), None):
                day = days[0] if pattern is START else days[0] - timedelta(1) if kinds["strict"] else days[1]
                return _Dated(text[: marker.start()].strip(" ,:("), marker[0], phrase, " ".join(rest[count:]), day)
    return None


def _work(words_: str, goals: Sequence[str]) -> str:
    work = FILLER.sub("", INNER_FILLER.sub("", FILLER.sub("", words_.strip()))).strip(' ,:"“”«»')
    number = STEP_NUMBER.fullmatch(fold(work))
    return goals[int(number[1]) - 1] if number and 0 < int(number[1]) <= len(goals) else work


def _meaning(constraint: Constraint) -> Message:
    """In words that `read_constraint` reads back."""
    work, then, day = constraint.work, constraint.then, constraint.day
    anyone = Message(" or ".join(constraint.people), " o ".join(constraint.people))
    match constraint.kind:
        case "order":
            return Message(f"“{work}” before “{then}”", f"«{work}» antes de «{then}»")
        case "deadline" if work:
            return Message(f"“{work}” by {day}", f"«{work}» para el {day}")
        case "deadline":
            return Message(f"Deadline: {day}", f"Fecha límite: {day}")
        case "start" if work:
            return Message(f"“{work}” not before {day}", f"«{work}» no antes del {day}")
        case "start":
            return Message(f"Start: {day}", f"Inicio: {day}")
        case "owner" if work:
            return Message(f"Only {anyone.en} can do “{work}”", f"Solo {anyone.es} puede hacer «{work}»")
        case "owner":
            return Message(f"Team: {', '.join(constraint.people)}", f"Equipo: {', '.join(constraint.people)}")
        case "not_owner":
            return Message(f"{anyone.en} cannot do “{work}”", f"{anyone.es} no puede hacer «{work}»")
        case "capacity":
            hours, (en, es) = constraint.hours or 0, _PERIODS[constraint.per]
            return Message(
                f"{anyone.en} has {decimal_text(hours, 'en')} h {en}",
                f"{anyone.es} tiene {decimal_text(hours, 'es')} h {es}",
            )
        case _:
            return Message(constraint.text, constraint.text)


_PERIODS = {"day": ("a day", "al día"), "week": ("a week", "a la semana"), "plan": ("in all", "en total")}
