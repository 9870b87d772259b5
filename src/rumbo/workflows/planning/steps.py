"""Validating a list of steps, and matching steps to words or to those of an earlier plan."""

from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256
from unicodedata import category

from rumbo.language.money import MOST_MONEY
from rumbo.language.words import is_akin, terms
from rumbo.messages import Language
from rumbo.project.names import name_key
from rumbo.project.places import check_year
from rumbo.project.records import MOST_DAYS
from rumbo.workflows.planning.plan import FEWEST_STEPS, LONGEST_GOAL, LONGEST_REASON, MOST_STEPS, Step
from rumbo.workflows.shared.plan_files import bad_plan

_LEAST_SHARE = 0.6
_SAME_STEP = 75

_LONGEST_MEETING = 24


def steps_about(work: str, goals: Sequence[str], language: Language) -> tuple[int, ...]:
    """The numbers of the steps that best match the words: the very words, or else all of them, or else most."""
    if exact := tuple(number for number, goal in enumerate(goals, 1) if name_key(goal) == name_key(work)):
        return exact
    return steps_like(work, goals, language)


def steps_like(work: str, goals: Sequence[str], language: Language) -> tuple[int, ...]:
    """As `steps_about`, but a step with the very words does not hide those that add more."""
    wanted = terms(work, language)
    scores = [_score(wanted, terms(goal, language)) for goal in goals]
    best = max(scores, default=(0, False))
    return tuple(number for number, score in enumerate(scores, 1) if score == best and best[0] >= _LEAST_SHARE)


def _score(wanted: list[str], found: list[str]) -> tuple[float, bool]:
    """The same first word, usually the verb, sets "install chargers" apart from "test the installed chargers"."""
    if not wanted or not found:
        return 0, False
    share = sum(any(is_akin(word, each) for each in found) for word in wanted) / len(wanted)
    return share, is_akin(wanted[0], found[0])


def identified(steps: Sequence[Step], earlier: Sequence[Step]) -> tuple[Step, ...]:
    """A step keeps the id of the earlier one that it names, repeats or rewords, so that its task is kept too."""
    from rapidfuzz.fuzz import token_sort_ratio

    def likeness(step: Step, old: Step) -> float:
        return 101 if step.id == old.id else token_sort_ratio(step.goal, old.goal, processor=name_key)

    pairs = [(likeness(step, old), index, old.id) for index, step in enumerate(steps) for old in earlier]
    ids: dict[int, str] = {}
    for score, index, id_ in sorted(pairs, key=lambda pair: -pair[0]):
        if score >= _SAME_STEP and index not in ids and id_ not in ids.values():
            ids[index] = id_
    for index, step in enumerate(steps):
        seed = name_key(step.goal)
        while index not in ids:
            seed = sha256(seed.encode()).hexdigest()[:6]
            if seed not in (*ids.values(), *(old.id for old in earlier)):
                ids[index] = seed
    return tuple(replace(step, id=ids[index]) for index, step in enumerate(steps))


def check_count(count: int) -> None:
    if not FEWEST_STEPS <= count <= MOST_STEPS:
        en, es = (
            (
                "Join some, or load a longer list with “rumbo import”.",
                "Junta algunos, o carga la lista con «rumbo import».",
            )
            if count > MOST_STEPS
            else ("Write one step a line.", "Escribe un paso por línea.")
        )
        raise bad_plan(
            f"A plan has from {FEWEST_STEPS} to {MOST_STEPS} steps, and this one has {count}. {en}",
            f"Un plan tiene entre {FEWEST_STEPS} y {MOST_STEPS} pasos, y este tiene {count}. {es}",
        )


def checked_steps(steps: Sequence[Step]) -> tuple[Step, ...]:
    """Tidied, and each after those that it waits for. Refuses what cannot be a plan."""
    check_count(len(steps))
    steps = [tidied(step) for step in steps]
    for number, step in enumerate(steps, 1):
        _check(number, step, len(steps))
    order: list[int] = []
    while left := [number for number in range(1, len(steps) + 1) if number not in order]:
        if not (ready := [number for number in left if set(steps[number - 1].after) <= set(order)]):
            numbers = ", ".join(map(str, left))
            raise bad_plan(
                f"Some of steps {numbers} wait for each other, or for themselves. Drop one of the links; a step "
                "that waits for nothing says “after: none”.",
                f"Algunos de los pasos {numbers} se esperan entre sí, o a sí mismos. Quita una dependencia; un paso "
                "que no espera a nada dice «después de: nada».",
            )
        order.append(ready[0])
    moved = (steps[number - 1] for number in order)
    return tuple(replace(step, after=tuple(sorted(order.index(each) + 1 for each in step.after))) for step in moved)


def tidied(step: Step) -> Step:
    """A milestone takes no time, and a meeting is measured in hours."""
    days, hours = step.days, step.hours
    if step.kind == "milestone":
        days = hours = None
    elif step.kind == "meeting":
        days, hours = None, hours or (days or 0) * 8 or 1
    return replace(
        step,
        goal=" ".join(step.goal.split()),
        reason=" ".join(step.reason.split()),
        owners=tuple(dict.fromkeys(filter(None, map(str.strip, step.owners)))),
        after=tuple(sorted(set(step.after))),
        days=days,
        hours=hours,
        at=step.at if step.kind == "meeting" else None,
    )


def _check(number: int, step: Step, count: int) -> None:
    texts = [(step.goal, LONGEST_GOAL, "a goal", "una meta"), (step.reason, LONGEST_REASON, "a reason", "un motivo")]
    for text, longest, en, es in (
        *texts,
        *((name, LONGEST_GOAL, "an owner", "un responsable") for name in step.owners),
    ):
        if not any(map(str.isalnum, text)) or len(text) > longest or any(category(c) in ("Cc", "Cs") for c in text):
            raise bad_plan(
                f"Step {number} needs {en}: up to {longest} characters of text, with no control codes.",
                f"El paso {number} necesita {es}: hasta {longest} caracteres de texto, sin códigos de control.",
            )
    most_hours = _LONGEST_MEETING if step.kind == "meeting" else MOST_DAYS * 8
    are_in_range = 0 <= (step.days or 0) <= MOST_DAYS and 0 <= (step.hours or 0) <= most_hours
    if not are_in_range or None not in (step.days, step.hours):
        raise bad_plan(
            f"Step {number} needs one duration: up to {MOST_DAYS} days, or else up to {most_hours} hours.",
            f"El paso {number} necesita una sola duración: hasta {MOST_DAYS} días, o bien hasta {most_hours} horas.",
        )
    if not 0 <= (step.cost or 0) <= MOST_MONEY:
        raise bad_plan(
            f"The cost of step {number} must be between 0 and {MOST_MONEY}.",
            f"El coste del paso {number} debe estar entre 0 y {MOST_MONEY}.",
        )
    if missing := [each for each in step.after if not 0 < each <= count]:
        raise bad_plan(
            f"Step {number} comes after step {missing[0]}, and there is no such step.",
            f"El paso {number} va después del paso {missing[0]}, que no existe.",
        )
    for day in filter(None, (step.not_before, step.due, step.at and step.at.date())):
        check_year(day)
