"""Runs in the terminal."""

from datetime import datetime
from typing import Any

from rumbo.cli.call import Call
from rumbo.cli.screen import Screen
from rumbo.cli.views.approval import ask_for_approval
from rumbo.cli.views.kinds import view_of
from rumbo.messages import say
from rumbo.operations.runs.lifecycle import Exported, Listed
from rumbo.operations.runs.results import KIND_NAMES, Run
from rumbo.operations.runs.trace_labels import duration_text, outcome_text, step_text
from rumbo.runs.errors import STATUS_NAMES
from rumbo.runs.spending import describe_usage
from rumbo.runs.trace import Trace

ONLY_SHOW = ("runs show",)
"""Showing a failed run is no failure."""

_COLOURS = {
    "awaiting_approval": "yellow",
    "running": "cyan",
    "done": "green",
    "stopped": "yellow",
    "failed": "red",
}
_DETAILS = 4


def conduct(call: Call) -> Any:
    """For any operation that starts or advances a run: a plan that waits is put to the person at once."""
    result = call.run()
    if call.screen.can_ask and isinstance(result, Run) and call.operation.name not in ONLY_SHOW:
        return ask_for_approval(result, call)
    return result


def show_run(run: Run, screen: Screen) -> None:
    if run.status == "awaiting_approval":
        show_ways_to_answer(run, screen)
    elif run.status == "done" and not run.files:
        view_of(run).show_result(run, screen)
    _show_outcome(run, screen)


approve_run = resume_run = cancel_run = show_run


def show_ways_to_answer(run: Run, screen: Screen) -> None:
    """Under what waits for approval, unless the person has just seen that at the prompt."""
    view, version = view_of(run), f" --version {run.version}"
    if not screen.has_asked:
        view.show_plan(run, screen)
    for is_offered, label, command in (
        (True, say("Approve it:", "Apruébalo:"), f"approve {run.run}{version}"),
        (view.checks_edits, say("Edit it:", "Edítalo:"), f"edit {run.run}"),
        (view.takes_feedback(run), say("Change it:", "Cámbialo:"), f'revise {run.run} "…"'),
        (True, say("Refuse it:", "Recházalo:"), f"cancel {run.run}"),
    ):
        if is_offered:
            screen.line(f"{label:13}", (f"rumbo runs {command}", "bold"))


def revise_run(run: Run, screen: Screen) -> None:
    if run.status != "done":
        show_run(run, screen)
        return
    if run.unchanged:
        screen.line("• ", say("Nothing changed.", "No ha cambiado nada."))
    else:
        view_of(run).show_revised(run, screen)
    _show_outcome(run, screen)


refresh_run = revise_run


def assume_in_run(run: Run, screen: Screen) -> None:
    assert run.report
    view_of(run).show_revised(run, screen)
    outdated = [each.text for section in run.report.sections for each in section.sentences if each.outdated]
    if outdated:
        screen.line()
        screen.line(
            (
                say(
                    "To review, as they rested on the old figures",
                    "Por revisar, pues se apoyaban en las cifras anteriores",
                ),
                "bold",
            )
        )
        for text in outdated:
            screen.line("• ", text)
        feedback = say("Rewrite what is marked to review", "Reescribe lo marcado por revisar")
        screen.line((f'rumbo runs revise {run.run} "{feedback}"', "dim"))
    _show_outcome(run, screen)


def list_runs(runs: list[Listed], screen: Screen) -> None:
    if not runs:
        screen.line(
            say(
                'No runs yet. Start one: rumbo research "…"',
                'Aún no hay ejecuciones. Empieza una: rumbo research "…"',
            )
        )
        return
    screen.table(
        [
            say("Run", "Id"),
            say("Kind", "Tipo"),
            say("Started", "Inicio"),
            say("Status", "Estado"),
            say("Topic", "Tema"),
        ],
        [
            [
                each.run,
                str(KIND_NAMES[each.kind]),
                f"{each.created:%Y-%m-%d %H:%M}",
                (str(STATUS_NAMES[each.status]), _COLOURS.get(each.status, "dim")),
                each.topic,
            ]
            for each in runs
        ],
    )


def trace_run(trace: Trace, screen: Screen) -> None:
    entries = [(step.at, f"{step.section}: {step.stage}", "", step.details) for step in trace.steps]
    for call in trace.calls:
        spent = f"{call.input_tokens} → {call.output_tokens} tokens · {duration_text(call.seconds or 0)}"
        text = " · ".join([call.model, step_text(call.step), spent, outcome_text(call.outcome)])
        details = tuple(filter(None, [call.error]))
        entries.append((datetime.fromisoformat(call.started), text, "cyan", details))
    zone = trace.steps[0].at.tzinfo if trace.steps else None
    for at, text, style, details in sorted(entries, key=lambda entry: entry[0]):
        screen.line((f"{at.astimezone(zone):%H:%M:%S}  ", "dim"), (text, style))
        more = [f"… +{len(details) - _DETAILS}"] if len(details) > _DETAILS else []
        for detail in [*details[:_DETAILS], *more]:
            screen.line((detail, "dim"), indent=12)
    usage = trace.usage
    if usage.calls:
        screen.line(str(describe_usage(usage)))


def export_run(exported: Exported, screen: Screen) -> None:
    screen.line(say("Saved: ", "Guardado: "), (exported.file, "bold"))


def _show_outcome(run: Run, screen: Screen) -> None:
    usage, status = run.usage, str(STATUS_NAMES[run.status])
    spent = describe_usage(usage)
    screen.line()
    screen.line(
        (say(f"Run {run.run}: ", f"Ejecución {run.run}: "), "dim"),
        (status, _COLOURS.get(run.status, "dim")),
        (f" · {spent}" if usage.calls else "", "dim"),
    )
    for file in run.files:
        screen.line(say("Saved: ", "Guardado: "), (file, "bold"))
    view_of(run).show_next(run, screen)
    if run.error:
        screen.note(run.error.message, "red" if run.status == "failed" else "yellow")
        if run.status in ("stopped", "failed") and not run.error.code.startswith("nothing_"):
            screen.note(say("Go on with: ", "Continúa con: ") + f"rumbo runs resume {run.run}")
    if run.versions and run.status in ("stopped", "failed"):
        keep = say("Or keep the earlier version: ", "O quédate con la versión anterior: ")
        screen.note(f"{keep}rumbo runs cancel {run.run}")
