"""What binds everyone's work: public holidays, closed days and the project's rules, and which tasks a rule covers."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from math import floor
from typing import NamedTuple

from rumbo.language.decimals import decimal_text
from rumbo.language.words import fold, is_akin, terms
from rumbo.messages import Language, Message
from rumbo.project.records import Person, Rule, Task, TimeOff

MEETINGS = "meeting, reunión"
"""A title for every meeting, whatever it is called."""
MEETING_TAG = Message("meeting", "reunión")
"""On the task that holds a planned meeting's place. It lacks no assignee: its people are its event's."""
_ROUNDING = 1e-9


class Policy(NamedTuple):
    """`country` gives the public holidays of those who have none set. `closed` is on each person's own clock."""

    country: str | None = None
    closed: tuple[TimeOff, ...] = ()
    rules: tuple[Rule, ...] = ()

    def on(self, task: Task, *kinds: str) -> Iterator[Rule]:
        return (rule for rule in self.rules if rule.kind in kinds and covers(rule, task))

    def allows(self, task: Task, person: str) -> bool:
        return all((person in rule.people) == (rule.kind == "owner") for rule in self.on(task, "owner", "not_owner"))

    def most_share(self, task: Task, person: Person) -> int:
        limits = (rule for rule in self.on(task, "capacity") if rule.people == (person.id,))
        return min((share_allowed(rule, person) for rule in limits), default=100)

    def hour_limits(self, people: Mapping[str, Person]) -> dict[str, int]:
        """By rule, the percentage of its person's time that the tasks it covers may take between them."""
        limits = (rule for rule in self.rules if rule.kind == "capacity" and rule.people[0] in people)
        return {rule.id: share for rule in limits if (share := share_allowed(rule, people[rule.people[0]])) < 100}

    def limited_uses(self, task: Task, limits: Mapping[str, int]) -> dict[str, int]:
        """How much the task takes of each of those limits. A share that was forced above one takes all of it."""
        uses = {}
        for rule in self.rules if limits else ():
            for each in task.assignees if rule.id in limits else ():
                if each.person == rule.people[0] and covers(rule, task):
                    uses[rule.id] = min(each.share, limits[rule.id])
        return uses


def daily_hours(person: Person) -> list[float]:
    """Of each day of the week that they work."""
    return [sum(end - start for start, end in day) / 60 for day in person.hours if day]


def pace_of(rule: Rule, person: Person) -> float:
    """The part of their working time that a limit on their hours a day or a week leaves them."""
    days = daily_hours(person)
    return 1 if rule.per == "plan" else min(1, (rule.hours or 0) / (max(days) if rule.per == "day" else sum(days)))


def as_share(pace: float) -> int:
    return max(1, floor(100 * pace + _ROUNDING))


def share_allowed(rule: Rule, person: Person) -> int:
    return as_share(pace_of(rule, person))


def covers(rule: Rule, task: Task) -> bool:
    if task.id in rule.exempt:
        return False
    if task.id in rule.tasks or task.parent in rule.tasks:
        return True
    if rule.reach == "listed" or (rule.reach == "project" and task.project != rule.project):
        return False
    if not rule.work or is_about(rule.work, task.name):
        return True
    return bool(task.tags) and any(is_about(rule.work, tag) for tag in task.tags)


# Every command loads this module, so the patterns are compiled only when a rule needs them.
_DEPLOY = (
    r"\b(?:(?:re)?deploy\w*|releas(?:e|es|ing)|roll(?:ing)?[ -]?outs?|go(?:es|ing)?[ -]lives?|cut[ -]?overs?|hotfix\w*"
    r"|(?:ship|push|promot|chang)\w* (?:\w+ ){0,3}(?:to|in) prod(?:uction)?|prod(?:uction)? chang\w+"
    r"|despl(?:eg|ieg)\w+|(?:puestas?|poner|pases?|pasos?|pasar|subidas?|subir|salidas?|salir|cambios?) (?:\w+ ){0,3}"
    r"(?:a|en) produccion)\b"
)
"""One kind of work with many names, and the one that is most often frozen."""
_CHANGES = r"(?:(?:prod|production) )?changes?(?: (?:to|in) prod(?:uction)?)?|cambios?(?: (?:a|en) produccion)?"
_CHANGING = (
    r"\b(?:migrat\w+|upgrad\w+|patch(?:es|ing)?|(?:re|un)?install\w*|(?:re)?configur\w+|switch(?:ing|over)?|"
    r"fail[ -]?over|rotat(?:e|ing|ion)|re(?:start|boot)(?:s|ing)?|decommission\w*|roll[ -]?back|backfill\w*|"
    r"(?:en|dis)abl(?:e|ing)|(?:de)?activat\w+|(?:turn|shut) (?:on|off|down)|launch|"
    r"migra(?:r|cion|ciones)|parche(?:s|ar|o)?|(?:re|des)?instala(?:r|cion|ciones)|conmutar|rotar|reinici\w+|"
    r"(?:des)?activar|(?:des)?habilitar|apagar|desmantelar|lanza(?:r|miento))\b|"
    r"\b(?:chang(?:e|ing)|updat(?:e|ing)|replac(?:e|ing)|mov(?:e|ing)|apply|cambi(?:ar|o)|actualiza(?:r|cion)|"
    r"sustitu(?:ir|cion)|mover|aplicar)\b.*\b(?:prod|production|produccion|live|dns|firewalls?|cortafuegos|servers?|"
    r"servidor(?:es)?|databases?|bases? de datos|schemas?|esquemas?|certifica(?:te|do)s?|clusters?|network|red|"
    r"traffic|trafico|firmware|routers?|systems?|sistemas?)\b"
)
"""What the work that is only called "changes" covers, besides deploys: whatever else alters a system in use."""
_PERHAPS_A_CHANGE = r"\b(?:chang|updat|replac|mov(?:e|ing)\b|cambi|actualiz|sustitu)"
_PERHAPS_A_DEPLOY = r"\b(?:launch|ship|publish|lanza(?:r|miento)|publicar)\b"
_PRODUCTION = r"\b(?:prod|production|produccion)\b"
_REHEARSAL = r"\b(?:staging|test|testing|qa|uat|dev|sandbox|preproduccion|pruebas|desarrollo)\b"
_ANY_WORK = (
    r"\b(?:touch\w*|access|acceder|do|does|doing|handl\w+|work\w*|tasks?|run|perform|make|any|new|"
    r"toca\w*|hace\w*|realiza\w*|trabaj\w+|tareas?|nuev[oa]s?)\b"
)
_ABOUT_WORK = (
    r"^(?:prepar|plan(?:s|ning|ificar|ificacion|ear)?\b|writ|document|draft|review|test|design|schedul|announc|rehears|"
    r"approv|monitor|verify|train|redact|escrib|revis|prob|prueba|disen|anunci|ensay|aprob|vigil|verific|notas\b|guia\b|"
    r"(?:sign|order|buy|hire|quote|get quotes|request|choose|book|pay)\b|firmar|pedir|solicitar|contratar|elegir|pagar|"
    r"comprar|encargar|tramitar|presupuest|post\b|pre\b|"
    r"(?:agree|decide|discuss|notify|inform|tell|wait|estimate|acordar|decidir|avisar|informar|comunicar|esperar|"
    r"licencia|permiso|reunion)\b)|"
    r"\b(?:plan|notes|checklist|runbook|scripts?|guide|pipeline|rehearsal|review|approval|approach|strategy|date|"
    r"retro(?:spective)?|meeting|permit|announcement|press release)$"
)
"""Marks a title that mentions some work and is not that work, such as "Write the release notes"."""
_A_THING = (
    r"^(?:touch\w*|access|work(?:ing)? on|toca\w*|acceder|trabajar en)\b|"
    r"\b(?:code|codebase|database|servers?|module|codigo|base de datos|servidor(?:es)?|modulo)\b"
)
"""Marks work that is named by what it is done to. Writing, testing or reviewing that thing is such work too."""
_OR = r",| (?:or|nor|o|u|ni) "
_AND = r"[,;:+]| (?:and|then|y|e|&) "
_AROUND = r" (?:before|after|antes del?|despues del?|tras) .*"
_BESIDE = rf"{_AROUND}| (?:for|para) .*"
_LANGUAGES: tuple[Language, ...] = ("en", "es")


@lru_cache(maxsize=100_000)
def is_about(work: str, title: str) -> bool:
    """Whether a task with that title is that work: it has all its words, and does not merely prepare or follow it."""
    folded = fold(title)
    if re.fullmatch(_CHANGES, fold(work)) and _is_a_change(folded):
        return True
    return any(
        hint.search(folded)
        and any(is_a_thing or not _is_aside(kind, part) for part in _parts_naming(kind, folded, whole=False))
        for kind, hint, is_a_thing in _kinds_of(work)
    )


def mentions(work: str, title: str) -> bool:
    """Whether the title has the work's words, or ones close to them, be it that work or not."""
    folded = fold(title)
    if re.fullmatch(_CHANGES, fold(work)):
        return bool(re.search(f"{_DEPLOY}|{_CHANGING}|{_PERHAPS_A_DEPLOY}|{_PERHAPS_A_CHANGE}", folded))
    if re.search(_DEPLOY, fold(work)) and re.search(_PERHAPS_A_DEPLOY, folded):
        return True
    return any(hint.search(folded) and _parts_naming(kind, folded, whole=True) for kind, hint, _ in _kinds_of(work))


def _is_a_change(title: str) -> bool:
    parts = (re.sub(_BESIDE, "", part.strip()) for part in re.split(_AND, title))
    changes = [part for part in parts if re.search(f"{_DEPLOY}|{_CHANGING}", part) and not re.search(_ABOUT_WORK, part)]
    return any(re.search(_PRODUCTION, part) or not re.search(_REHEARSAL, part) for part in changes)


@lru_cache(maxsize=1000)
def _kinds_of(work: str) -> list[tuple[str, re.Pattern[str], bool]]:
    """Each with a quick test that spares most titles from being stemmed, and whether it is a thing."""
    is_a_thing = bool(re.search(_A_THING, fold(work))) and not re.search(_DEPLOY, fold(work))
    kinds = [re.sub(_ANY_WORK, "", kind).strip() or kind for kind in re.split(_OR, fold(work))]
    starts = ("|".join(re.escape(word[:3]) for word in kind.split()) for kind in kinds)
    return [
        (kind, re.compile(_DEPLOY if re.search(_DEPLOY, kind) else rf"\b(?:{start})"), is_a_thing)
        for kind, start in zip(kinds, starts, strict=True)
    ]


def _is_aside(work: str, part: str) -> bool:
    aside = re.search(_ABOUT_WORK, re.sub(_BESIDE, "", part))
    return aside is not None and aside[0][:4] not in work


def _parts_naming(work: str, title: str, *, whole: bool) -> list[str]:
    """The title's clauses that name the work. Unless `whole`, not in an ending such as "before the deploy"."""
    ending = _BESIDE if re.search(_DEPLOY, work) else _AROUND
    parts = (part.strip() if whole else re.sub(ending, "", part.strip()) for part in re.split(_AND, title))
    return [part for part in parts if _names(work, part, title)]


def _names(work: str, part: str, title: str) -> bool:
    if re.search(_DEPLOY, work):
        if not re.search(_DEPLOY, part):
            return False
        if re.search(_PRODUCTION, work) and re.search(_REHEARSAL, title) and not re.search(_PRODUCTION, title):
            return False
        rest = re.sub(_PRODUCTION, "", re.sub(_DEPLOY, "", work))
        return any(_has_all(terms(rest, each), terms(title, each)) for each in _LANGUAGES)
    return any(
        _has_all(wanted, terms(title, each)) and any(_has_all([term], terms(part, each)) for term in wanted)
        for each in _LANGUAGES
        if (wanted := terms(work, each))
    )


def _has_all(wanted: list[str], found: list[str]) -> bool:
    return all(any(is_akin(term, each) for each in found) for term in wanted)


_PERIODS = {"day": ("a day", "al día"), "week": ("a week", "a la semana"), "plan": ("in all", "en total")}
_BEFORE_A_VERB = {
    "en": r"can|cannot|can['’]t|may|must|should|(?:mustn|shouldn)['’]t|not|never|(?:allowed|able|authori[sz]ed|how) to",
    "es": r"pueden?|podemos|deben?|deber[ií]an?|saben?|autorizad[oa]s? (?:a|para)",
}
_TOUCHING = {"en": "touch ", "es": "tocar "}


def _is_a_verb(rule: Rule, language: Language) -> bool:
    """Whether its work is named by a verb of that language, going by the word before it in what the person said."""
    verb = re.escape(rule.work.partition(" ")[0])
    said = rf"(?i)\b(?:{_BEFORE_A_VERB[language]}) {verb}\b"
    is_infinitive = re.match(r"\w+[aei]r\b", rule.work) is not None
    if language == "es" and not is_infinitive:
        return False
    return rule.work.startswith(_TOUCHING[language]) or bool(rule.work and re.search(said, rule.name))


def rule_text(rule: Rule, names: Sequence[str]) -> Message:
    """How it was read, in words that are read back as the same rule. `names` are those of its people."""
    work, then, first, last = rule.work, rule.then, rule.first, rule.last
    anyone = Message(" or ".join(names), " o ".join(names))
    hours, (per_en, per_es) = rule.hours or 0, _PERIODS[rule.per]
    is_en, is_es = _is_a_verb(rule, "en"), _is_a_verb(rule, "es")
    do = Message(work if is_en else f"do “{work}”", work if is_es else f"hacer «{work}»")
    stop = Message(f"Do not {work}" if is_en else f"No “{work}”", f"No se puede {work}" if is_es else f"Sin «{work}»")
    barred = Message(f"{anyone.en} cannot", f"{anyone.es} no puede")
    if len(names) > 1:
        barred = Message(f"Neither {' nor '.join(names)} can", f"Ni {' ni '.join(names)} pueden")
    wordings = {
        "order": (f"“{work}” before “{then}”", f"«{work}» antes de «{then}»"),
        "deadline": (f"“{work}” by {last}", f"«{work}» para el {last}"),
        "start": (f"“{work}” not before {first}", f"«{work}» no antes del {first}"),
        "freeze": (f"{stop.en} from {first} to {last}", f"{stop.es} del {first} al {last}"),
        "owner": (f"Only {anyone.en} can {do.en}", f"Solo {anyone.es} puede {do.es}"),
        "not_owner": (f"{barred.en} {do.en}", f"{barred.es} {do.es}"),
        "capacity": (
            f"{anyone.en} has {decimal_text(hours, 'en')} h {per_en}",
            f"{anyone.es} tiene {decimal_text(hours, 'es')} h {per_es}",
        ),
    }
    of_all_work = {
        "deadline": (f"Deadline: {last}", f"Fecha límite: {last}"),
        "start": (f"Start: {first}", f"Inicio: {first}"),
        "freeze": (f"No work from {first} to {last}", f"No se trabaja del {first} al {last}"),
        "owner": (f"Team: {', '.join(names)}", f"Equipo: {', '.join(names)}"),
    }
    return Message(*(wordings if work else wordings | of_all_work).get(rule.kind, (rule.name, rule.name)))
