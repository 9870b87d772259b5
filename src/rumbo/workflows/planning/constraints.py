"""Parsing constraints from the user's words, in English and Spanish, and saying how each was read."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta
from itertools import islice
from textwrap import shorten
from typing import NamedTuple

from rumbo.exchange.tables.cells import HOURS_A_DAY
from rumbo.language.money import MOST_MONEY, money_text, read_money
from rumbo.language.words import fold, words
from rumbo.messages import Language, Message
from rumbo.project.policy import rule_text
from rumbo.workflows.planning.constraint_patterns import (
    ALL_WORK,
    AND,
    AT_THE_LATEST,
    BARRED,
    BUDGET,
    CANNOT_START,
    CAPACITIES,
    CLAUSE_END,
    COMMA,
    CONDITIONAL,
    DATED,
    DEADLINE,
    DEMAND,
    FILLER,
    GAP,
    INNER_FILLER,
    KNOWN_OWNER,
    MAY_STOP,
    NEGATION,
    NOT_A_KIND,
    OF_CHANGES,
    ONLY,
    OPEN_ENDED,
    OWNERS,
    PART_TIME,
    PRECEDES,
    SOMEONE,
    START,
    STEP_NUMBER,
    STOPS,
    TAIL,
    THE_FREEZE,
    WAITS,
    WEEKLY,
    WHO_MUST,
    WHOLE,
)
from rumbo.workflows.planning.plan import MOST_CONSTRAINTS, Constraint, Finding
from rumbo.workflows.planning.step_parser import FieldParser, length_in
from rumbo.workflows.shared.plan_files import bad_plan

_LONGEST_DATE_WORDS = 9
_LONGEST_STATEMENT = 400
_MOST_MARKERS = 12
_LONGEST_TITLE = 200
_LONGEST_PERIOD_WORDS = 13
_LONGEST_WORK_WORDS = 7
_CAN_END_A_GOAL = ("freeze", "budget")


class _Dated(NamedTuple):
    """A text in four parts, of which the `marker` is a word such as "by"."""

    before: str
    marker: str
    phrase: str
    after: str
    day: date


def constraints_in_goal(goal: str, reader: FieldParser, goals: Sequence[str] = ()) -> list[Constraint]:
    """The first clause is the goal itself, with perhaps its dates. Every other clause is a constraint."""
    first, *rest = _clauses(goal, reader, has_goal=True) or [goal]
    found, ending = [], []
    for tail in islice(TAIL.finditer(first), _MOST_MARKERS):
        if tail.start() and (last := read_constraint(first[tail.start() :], reader)).kind in _CAN_END_A_GOAL:
            ending, first = [last], first[: tail.start()].strip(" ,")
            break
    for kind, pattern in DATED.items():
        if dated := _dated(pattern, first, reader):
            found.append(Constraint(kind=kind, text=dated.marker + dated.phrase, day=dated.day))
            first = f"{dated.before} {dated.after}".strip()
    if demand := DEMAND.search(first):
        found.append(Constraint(kind="other", text=first[demand.start() :] if demand[0].isalpha() else first))
    return [*found, *ending, *(read_constraint(clause, reader, goals) for clause in rest)]


def title_of(goal: str) -> str:
    """Its first sentence, since the rest is listed as constraints."""
    return shorten(next(filter(None, map(str.strip, CLAUSE_END.split(goal))), goal), _LONGEST_TITLE, placeholder="…")


def constraints_in(text: str, reader: FieldParser, goals: Sequence[str] = ()) -> list[Constraint]:
    return [read_constraint(clause, reader, goals) for clause in _clauses(text, reader)]


def read_constraint(text: str, reader: FieldParser, goals: Sequence[str] = ()) -> Constraint:
    """One statement. A step's number is read as its goal, which stays true when steps are moved."""
    text = " ".join(text.split()).strip(" .")
    readings = _readings(text, reader) if len(text) <= _LONGEST_STATEMENT else iter(())
    found = next(readings, None)
    if found is None or not _can_be_checked(found, reader, goals):
        return Constraint(kind="other", text=text)
    work, then = (_work(_without_who(each, reader), goals) for each in (found.work, found.then))
    return replace(found, work=work, then=then)


def _without_who(work: str, reader: FieldParser) -> str:
    """No title says "Ana must finish the design"."""
    return found["work"] if (found := WHO_MUST.fullmatch(work)) and reader.knows(found["who"]) else work


def _can_be_checked(constraint: Constraint, reader: FieldParser, goals: Sequence[str]) -> bool:
    """A condition, a person or a freeze, taken for the name of some work, would make a rule that covers nothing."""
    works = [work for work in (constraint.work, constraint.then) if work and _work(work, goals) not in goals]
    if constraint.kind in ("owner", "not_owner", "freeze"):
        return not any(map(CONDITIONAL.search, works))
    is_dated = constraint.kind == "start" and THE_FREEZE.fullmatch(constraint.work)
    return not any(is_dated or (work[0].isupper() and reader.knows(work)) for work in works)


def merged(earlier: Iterable[Constraint], later: Iterable[Constraint], language: Language) -> tuple[Constraint, ...]:
    """Both together, each with its meaning."""
    by_subject = {each.subject: each for each in (*earlier, *later)}
    if len(by_subject) > MOST_CONSTRAINTS:
        raise bad_plan(
            f"There are {len(by_subject)} constraints, and a plan takes {MOST_CONSTRAINTS}. Drop some.",
            f"Hay {len(by_subject)} restricciones y un plan admite {MOST_CONSTRAINTS}. Quita algunas.",
        )
    return tuple(replace(each, meaning=_meaning(each).in_(language)) for each in by_subject.values())


def means_the_same(one: Constraint, other: Constraint) -> bool:
    """However each was worded, and whichever version stored its `meaning`."""
    bare = (each if each.kind == "other" else replace(each, text="") for each in (one, other))
    return len({_meaning(each).en.casefold() for each in bare}) == 1


def overridden(stated: Iterable[Constraint], standing: Sequence[Constraint], language: Language) -> Iterator[Finding]:
    """What was stated and does not stand, since a later statement says otherwise."""
    by_subject = {each.subject: each for each in standing}
    for each in stated:
        if not means_the_same(each, by_subject[each.subject]):
            old, new = _meaning(each).in_(language), by_subject[each.subject].meaning
            text = Message(
                f"Two constraints disagree, so “{old}” was not checked. This one stands: {new}.",
                f"Dos restricciones se contradicen, así que no se ha comprobado «{old}». Vale esta: {new}.",
            )
            yield Finding("overridden", (), text.in_(language))


def date_phrases(text: str, reader: FieldParser) -> list[str]:
    """The words that give a statement its date."""
    if any(_freeze(text, reader)) and (period := _period(text, reader)):
        return [period[1]]
    return [dated.phrase for pattern in (DEADLINE, START) if (dated := _dated(pattern, text, reader))]


def periods_in(text: str, reader: FieldParser) -> Iterator[tuple[str, date, date]]:
    """Each phrase of the text that gives days, with the first and the last."""
    tokens, start = text[:_LONGEST_STATEMENT].split(), 0
    while start < len(tokens):
        ends = range(min(len(tokens), start + _LONGEST_DATE_WORDS), start, -1)
        phrases = (" ".join(tokens[start:end]).strip("(),.;:") for end in ends)
        found = next(((phrase, *days) for phrase in phrases if (days := reader.days(phrase))), None)
        if found:
            yield found
        start += len(found[0].split()) if found else 1


def _clauses(text: str, reader: FieldParser, *, has_goal: bool = False) -> list[str]:
    """A comma parts two clauses only if what follows it can be read alone, and not as the end of a list of names."""
    clauses: list[str] = []
    for sentence in filter(None, map(str.strip, CLAUSE_END.split(text))):
        head, *parts = COMMA.split(sentence)
        clauses.append(head)
        for comma, part in zip(parts[::2], parts[1::2], strict=True):
            opening = read_constraint(_parted(part, reader)[0], reader)
            stands_alone = opening.kind != "other" and not _is_naming(clauses[-1], reader)
            clauses[-1:] = [clauses[-1], part] if stands_alone else [clauses[-1] + comma + part]
    return [each for index, clause in enumerate(clauses) for each in _parted(clause, reader, has_goal and not index)]


def _parted(clause: str, reader: FieldParser, is_goal: bool = False) -> list[str]:
    """An "and" parts two statements that can each be read."""
    for joint in islice(AND.finditer(clause), _MOST_MARKERS if len(clause) <= _LONGEST_STATEMENT else 0):
        left, right = clause[: joint.start()], clause[joint.end() :]
        if _is_naming(left, reader) and read_constraint(clause, reader).kind != "other":
            continue  # "Only Ana and Luis can sign"
        is_about_someone = SOMEONE.match(right) and not _is_naming(left, reader)
        if is_goal or is_about_someone or read_constraint(left, reader).kind != "other":
            kind = read_constraint((rest := _parted(right, reader))[0], reader).kind
            if is_about_someone or (kind in _CAN_END_A_GOAL if is_goal else kind != "other"):
                return [left, *rest]
    return [clause]


def _is_naming(text: str, reader: FieldParser) -> bool:
    names = reader.names(bare := re.sub(r"(?i)^(?:only|s[oó]lo) ", "", text))
    return bool(names) and (bare != text or all(map(reader.knows, names)))


def _readings(text: str, reader: FieldParser) -> Iterator[Constraint]:
    plain = re.sub(r"(?i)^(?=(?:s[oó]lo )?tengo )", "yo ", FILLER.sub("", text) or text)
    yield from _capacity(text, plain, reader)
    yield from _budget(text, reader)
    yield from _freeze(text, reader)
    waiting = re.sub(rf"{CANNOT_START} (?:until|before|hasta|antes del?)", "not before", text, flags=re.IGNORECASE)
    for kind, pattern in DATED.items():
        if (dated := _dated(pattern, waiting, reader)) and not dated.after:
            if not NEGATION.search(dated.before):
                work = "" if {*words(FILLER.sub("", dated.before))} <= {*WHOLE} else dated.before
                yield Constraint(kind=kind, text=text, work=work, day=dated.day)
            return
    for pattern in (WAITS, *PRECEDES):
        if found := pattern.fullmatch(text):
            first, then = found["work"], found["then"]
            if NEGATION.search(f"{first} {then}") or GAP.search(text) or WEEKLY.search(text):
                return
            if pattern is WAITS and not first.isdigit() and (day := reader.day_after(first)):
                yield Constraint(kind="start", text=text, work="" if {*words(then)} <= {*WHOLE} else then, day=day)
            elif not (reader.freeze_ends and (THE_FREEZE.fullmatch(first) or THE_FREEZE.fullmatch(then))):
                yield Constraint(kind="order", text=text, work=first, then=then)
            return
    for pattern in (*BARRED, *OWNERS, KNOWN_OWNER):
        found = pattern.fullmatch(plain)
        people = reader.names(found["who"]) if found else ()
        if found and people and (period := _period(found["work"], reader)) and re.search(r"[\d ]", period[1]):
            return  # An absence, or a rule for some days only.
        if found and people and (pattern is not KNOWN_OWNER or all(map(reader.knows, people))):
            yield Constraint(
                kind="not_owner" if pattern in BARRED else "owner",
                text=text,
                work=_as_work(found),
                people=people,
            )
    yield from _only(text, reader)


def _as_work(found: re.Match[str]) -> str:
    """Without the words that no title would have."""
    work = " ".join(filter(None, (found["work"], found.groupdict().get("thing"))))
    work = re.sub(r"(?i)^(?:off|away from|out of) ", "touch ", work)
    return re.sub(r"(?i)\b(?:all(?: the)?|every|any|tod[oa]s l[oa]s|ning[uú]na?) | (?:anything|nada)$", "", work)


def _capacity(text: str, plain: str, reader: FieldParser) -> Iterator[Constraint]:
    if (found := PART_TIME.fullmatch(plain)) and len(people := reader.names(found["who"])) == 1:
        hours = HOURS_A_DAY * int(found["percent"] or 50) / 100
        yield Constraint(kind="capacity", text=text, people=people, hours=hours, per="day")
    for pattern in CAPACITIES:
        if (found := pattern.fullmatch(plain)) and (length := length_in(found["amount"])):
            hours = length.amount * (HOURS_A_DAY if length.unit == "days" else 1)
            if hours > 0 and len(people := reader.names(found["who"])) == 1:
                constraint = Constraint(kind="capacity", text=text, people=people, hours=hours)
                yield replace(constraint, per="week" if found["week"] else "day" if found["day"] else "plan")


def _only(text: str, reader: FieldParser) -> Iterator[Constraint]:
    tokens = found["rest"].split() if (found := ONLY.fullmatch(text)) else []
    for count in range(min(len(tokens), _LONGEST_WORK_WORDS), 0, -1):
        people, work = reader.names(" ".join(tokens[:count])), " ".join(tokens[count:])
        if people and all(map(reader.knows, people)) and not MAY_STOP.search(work) and not re.search(r"\d", work):
            work = re.sub(r"(?i)^(?:does|handles|works on|for|on|hace|para|se encarga del?) ", "", work)
            yield Constraint(kind="owner", text=text, work="" if {*words(work)} <= {*WHOLE} else work, people=people)


def _budget(text: str, reader: FieldParser) -> Iterator[Constraint]:
    """A bare number is a budget only if it is called one."""
    if (found := BUDGET.fullmatch(text)) and (amount := read_money(found["sum"])) and 0 < amount <= MOST_MONEY:
        has_currency = re.sub(r"(?i)[\d.,\s]|k$|mil$", "", found["sum"])
        if has_currency or found["named"] or found["trailing"]:
            yield Constraint(kind="budget", text=text, amount=amount)


def _freeze(text: str, reader: FieldParser) -> Iterator[Constraint]:
    """A period, and words that stop some work or all of it. A "code freeze" stops deploys."""
    if not MAY_STOP.search(text) or WEEKLY.search(text) or not (period := _period(text, reader)):
        return
    rest, _, (first, last) = period
    found = next(filter(None, (pattern.fullmatch(FILLER.sub("", rest) or rest) for pattern in STOPS)), None)
    if found is None:
        return
    work = _work(found.groupdict().get("more") or found.groupdict().get("work") or "", ())
    if OF_CHANGES.fullmatch(work) and re.search("freez|congel", text, re.IGNORECASE):
        is_of_code = fold(work) in ("code", "codigo")
        work = (Message("deploys", "despliegues") if is_of_code else Message("changes", "cambios")).in_(reader.language)
    names_someone = any(word[0].isupper() and reader.knows(word) for word in work.split())
    if len(work.split()) <= _LONGEST_WORK_WORDS and not names_someone and not NOT_A_KIND.search(work):
        work = "" if {*words(work)} <= {*ALL_WORK, *WHOLE} else re.sub(" and ", " or ", re.sub(" y ", " o ", work))
        yield Constraint(kind="freeze", text=text, work=work, since=first, day=last)


def _period(text: str, reader: FieldParser) -> tuple[str, str, tuple[date, date]] | None:
    """The rest of the text, the longest phrase that ends or opens it and gives days, and those days."""
    tokens = re.sub(r"(?i),? \(?(?:both |ambos )?(?:inclusive|included|incluidos)\)?", "", text).split()
    for count in range(min(len(tokens) - 1, _LONGEST_PERIOD_WORDS), 0, -1):
        for phrase, rest in ((tokens[-count:], tokens[:-count]), (tokens[:count], tokens[count:])):
            said = " ".join(phrase).strip("():,")
            if days := reader.days(said):
                until = re.fullmatch(r"(?i)(?:until|till|hasta) (\w+)", said)
                if until and (month := reader.days(until[1])) and days[0] < month[0] < month[1]:
                    days = days[0], month[0] - timedelta(1)  # "Until June" ends when June begins.
                is_unending = days[0] == days[1] and OPEN_ENDED.match(said)
                return None if is_unending else (re.sub(r" on$", "", " ".join(rest)).strip(" ,:;–-"), said, days)
    return None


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
    if constraint.kind == "budget":
        en, es = money_text(constraint.amount or 0, "en"), money_text(constraint.amount or 0, "es")
        return Message(f"Budget: {en}", f"Presupuesto: {es}")
    return rule_text(constraint.as_rule(), constraint.people)
