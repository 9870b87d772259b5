"""The project's status, its odds and the ways to recover, in the terminal."""

from collections.abc import Callable, Sequence
from datetime import date

from rumbo.cli.screen import Screen, Span
from rumbo.cli.views.events import show_agenda
from rumbo.cli.views.outcomes import days_text, execute, show_outcome, show_readings
from rumbo.language.money import money_text
from rumbo.messages import say
from rumbo.operations.project.change_labels import WORDS
from rumbo.operations.project.results import Costed, TaskInfo
from rumbo.operations.scheduling.odds import SURE_ENOUGH, DeadlineOdds, WithOdds, chance_text, percent_text
from rumbo.operations.scheduling.recovery import Recovery
from rumbo.operations.scheduling.status import Status
from rumbo.project.labels import day_text, listed
from rumbo.project.records import Task

__all__ = ["execute"]

apply_recovery = show_outcome

_MOST_SHOWN, _MOST_ODDS = 10, 3


def status(result: Status, screen: Screen) -> None:
    show_readings(result.readings, screen)
    tasks, phases = result.open - result.open_phases, result.open_phases
    plural = "" if tasks == 1 else "s"
    count = say(f"{tasks} open task{plural}", f"{tasks} tarea{plural} abierta{plural}")
    if phases:
        count += f" · {phases} " + say("phase", "fase") + "s" * (phases > 1)
    screen.line((str(day_text(result.today)), "bold"), f" · {count}")
    show_finish(result.finish, result.planned_finish, result.differing, screen, result.due)
    show_cost(result, screen)
    show_odds(result, screen)

    def late(task: TaskInfo) -> str:
        if task.overdue:
            ask = f"rumbo task edit {task.id} --remaining"
            return say(f"overdue: how much is left? {ask} DAYS", f"se alarga: ¿cuánto queda? {ask} DÍAS")
        if task.due and task.due < result.today:
            return say(f"was due {task.due}", f"vencía el {task.due}")
        return say(f"was to end {task.finish}", f"debía terminar el {task.finish}")

    def at_risk(task: TaskInfo) -> str:
        end = result.forecast[task.id]
        if (due := task.deadline) and end > due:
            return say(f"due {due}, would end {end}", f"vence el {due} y terminaría el {end}")
        return say("pinned before what it waits for", "fijada antes que aquello a lo que espera")

    _section(say("Late", "Con retraso"), "red", result.late, late, screen)
    _section(say("At risk", "En riesgo"), "yellow", result.at_risk, at_risk, screen)
    if notes := [each.message for each in result.meetings] + [each.message for each in result.overbooked]:
        screen.line()
        screen.line((say("No longer fits", "Ya no encaja"), "bold yellow"))
        for note in notes[:_MOST_SHOWN]:
            screen.line(note, indent=2)
        _more(len(notes), screen)
    changed = say("Their evidence has changed", "Su evidencia ha cambiado")
    _section(changed, "yellow", result.evidence_changed, lambda task: f"rumbo task show {task.id}", screen)
    blocked = [task for task in result.blocked if task.status == "blocked"]
    waiting = [task for task in result.blocked if task.status != "blocked"]
    waiting.sort(key=lambda task: task.forecast.start or date.max)
    _section(say("Blocked", "Bloqueadas"), "magenta", blocked, _blocked, screen)
    _section(say("Next", "Lo siguiente"), "green", result.next, _next, screen)
    _section(say("Waiting for other tasks", "En espera de otras tareas"), "magenta", waiting, _blocked, screen)
    if result.events:
        screen.line()
        screen.line((say("The next seven days", "Los próximos siete días"), "bold cyan"))
        show_agenda(result.events[:_MOST_SHOWN], screen)
        _more(len(result.events), screen)
    elif not result.open:
        screen.line(
            say(
                "Start with “rumbo task add”, “rumbo plan” or “rumbo import”.",
                "Empieza con «rumbo task add», «rumbo plan» o «rumbo import».",
            )
        )


def show_finish(
    finish: date | None, planned: date | None, differing: int, screen: Screen, due: date | None = None
) -> None:
    """The forecast's, with the saved plan beside it where they differ."""
    if finish is None:
        return
    day, spans = day_text(finish), list[Span]()
    if due:
        spans += [" · ", (say(f"due {day_text(due).en}", f"vence el {day_text(due).es}"), "red" * (finish > due))]
    if planned and planned != finish:
        spans.append(
            (say(f" · planned for {day_text(planned).en}", f" · según el plan, el {day_text(planned).es}"), "dim")
        )
    screen.line((say(f"Forecast finish: {day.en}", f"Fin previsto: {day.es}"), "bold"), *spans)
    if differing:
        s, n = "s" * (differing > 1), "n" * (differing > 1)
        text = say(
            f"{differing} task{s} {'differ' if s else 'differs'} from the saved plan: “rumbo replan” updates it.",
            f"{differing} tarea{s} se aparta{n} del plan guardado: «rumbo replan» lo actualiza.",
        )
        screen.line((text, "dim"))


def show_odds(result: WithOdds, screen: Screen) -> None:
    if not ((odds := result.odds) and result.finish_p50 and result.finish_p80):
        return
    likely, sure = day_text(result.finish_p50), day_text(result.finish_p80)
    screen.line(
        say(
            f"Likely by {likely.en} · 80% sure by {sure.en}",
            f"Probable para el {likely.es} · seguro al 80 % para el {sure.es}",
        )
    )
    # A plan gives its last task the project's deadline, which would say the same twice.
    of_projects = {(each.due, chance_text(each.chance)) for each in odds.deadlines if not _is_a_tasks(each)}
    distinct = [
        each
        for each in odds.deadlines
        if not _is_a_tasks(each) or (each.due, chance_text(each.chance)) not in of_projects
    ]
    chances = [(each.title, each.due, each.chance) for each in distinct[:_MOST_ODDS]]
    if odds.by and result.chance is not None and all(each[1:] != (odds.by, result.chance) for each in chances):
        chances.insert(0, ("", odds.by, result.chance))
    for title, due, chance in chances:
        day, (en, es) = day_text(due), (f" “{title}”", f" «{title}»") if title else ("", "")
        text = say(f"Chance of finishing{en} by {day.en}: ", f"Probabilidad de terminar{es} para el {day.es}: ")
        screen.line(text, _chance(chance))
    if odds.deciding:
        names = ", ".join(f"{each.title} ({percent_text(each.share)})" for each in odds.deciding[:_MOST_ODDS])
        screen.line(say(f"Most often decided by: {names}", f"Suelen decidir el final: {names}"))
    screen.line((odds.basis, "dim"))
    if any(chance < SURE_ENOUGH for _, _, chance in chances):
        is_asked = odds.by and (result.chance or 0) < SURE_ENOUGH and chances[0][0] == ""
        command = "rumbo recovery list" + (f" --by {odds.by}" if is_asked else "")
        screen.line(say("Ways to recover: ", "Cómo recuperar: "), (command, "bold"))


def list_recoveries(result: Recovery, screen: Screen) -> None:
    show_readings(result.readings, screen)
    if (deadline := result.deadline) and result.finish:
        due, finish = day_text(deadline.due), day_text(result.finish)
        text = say(
            f" · due {due.en} · forecast {finish.en} · chance ",
            f" · vence el {due.es} · previsto el {finish.es} · probabilidad ",
        )
        screen.line((deadline.title, "bold"), text, _chance(deadline.chance))
    for number, option in enumerate(result.options, 1):
        day, count, s = day_text(option.finish), option.days_gained, "s" * (option.days_gained > 1)
        sooner = say(f", {count} day{s} sooner", f", {count} día{s} antes") if count else ""
        verdict = (
            (say("in time", "a tiempo"), "green") if option.meets_deadline else (say("still late", "aún tarde"), "red")
        )
        screen.line()
        screen.line((f"{number}. {option.text}", "bold"))
        ends = say(f"Ends {day.en}{sooner}: ", f"Termina el {day.es}{sooner}: ")
        screen.line(ends, verdict, say(" · chance ", " · probabilidad "), _chance(option.chance), indent=3)
        screen.line((f"rumbo recovery apply {option.key}", "dim"), indent=3)
    if result.options:
        screen.line()
    screen.line(result.note)


def _is_a_tasks(deadline: DeadlineOdds) -> bool:
    return (deadline.id or "").startswith(f"{Task.prefix}-")


def _chance(chance: float) -> Span:
    return chance_text(
        chance
    ), "bold green" if chance >= SURE_ENOUGH else "bold yellow" if chance >= 0.5 else "bold red"


def show_cost(result: Costed, screen: Screen, before: float | None = None) -> None:
    if (costs := result.costs) is None:
        return
    spent, more = money_text(costs.spent), round((result.cost or 0) - (before or 0), 2)
    note = say(f" · {spent} so far", f" · {spent} hasta hoy") if costs.spent else ""
    if before is not None:
        note = f" · {money_text(abs(more))} " + (say("more", "más") if more > 0 else say("less", "menos"))
        note = note if more else say(" · the same", " · igual")
    label = say("Forecast cost: ", "Coste previsto: ")
    screen.line((label + costs.text, "bold red" if costs.is_over else "bold"), (note, "dim"))
    if costs.gaps:
        screen.line((costs.gaps, "dim"))


def _blocked(task: TaskInfo) -> str:
    ids = listed(task.waiting_on)
    return say(f"waits for {ids.en}", f"espera a {ids.es}") if task.waiting_on else str(WORDS["blocked"])


def _next(task: TaskInfo) -> str:
    parts = [str(WORDS[task.status])] if task.status == "in_progress" else []
    parts += [days_text(task.forecast.start, task.forecast.finish)] if task.forecast.start else []
    parts += [say(f"due {task.due}", f"vence el {task.due}")] if task.due else []
    return ", ".join(parts)


def _section(
    heading: str, colour: str, tasks: Sequence[TaskInfo], note: Callable[[TaskInfo], str], screen: Screen
) -> None:
    if tasks:
        screen.line()
        screen.line((heading, f"bold {colour}"))
    for task in tasks[:_MOST_SHOWN]:
        notes = " · ".join(filter(None, (", ".join(task.assignees), note(task))))
        screen.line((task.id, "cyan"), f" {task.title}", (f"  {notes}".rstrip(), "dim"), indent=2)
    _more(len(tasks), screen)


def _more(count: int, screen: Screen) -> None:
    if (more := count - _MOST_SHOWN) > 0:
        screen.line((say(f"… and {more} more", f"… y {more} más"), "dim"), indent=2)
