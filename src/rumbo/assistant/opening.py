"""A turn's first message: the request, under what the model needs to know just now."""

from rumbo.assistant.account import describe_turn
from rumbo.assistant.desk import Desk
from rumbo.assistant.messages import Said, from_person
from rumbo.assistant.recall import as_context, recall
from rumbo.errors import RumboError
from rumbo.operations.project.changes import is_undone
from rumbo.runs.register import find_run


def opening_message(desk: Desk, session_context: str) -> Said:
    request = desk.context.record.subject
    verdict = desk.fire("UserPromptSubmit", prompt=request)
    if why := verdict.blocked:
        raise RumboError("blocked_by_hook", f"A hook refused the request: {why}", f"Un hook rechazó la petición: {why}")
    outcome, earlier_request = _previous_turn(desk)
    # "Yes, book it" names nobody, so the request before it helps to recall.
    memories = as_context(recall(desk.workspace, f"{request}\n{earlier_request}"))
    notes = filter(None, [desk.surroundings(), outcome, memories, session_context, verdict.context])
    return from_person(request, "\n".join(notes))


def _previous_turn(desk: Desk) -> tuple[str, str]:
    """What came of it, which the model could not know when it answered, and its request."""
    run = desk.transcript.before(desk.context.record.id)
    if run is None:
        return "", ""
    turn = describe_turn(desk.workspace, find_run(desk.workspace.db, run))
    if turn.change:
        outcome = f"Your last turn's changes were saved as {turn.change}."
        outcome += " They have since been UNDONE." * is_undone(desk.workspace, turn.change)
    elif turn.status != "done" or turn.not_done:
        outcome = (
            "Your last turn saved NOTHING, whatever its tools answered. Make again any change that is still wanted."
        )
    else:
        outcome = ""
    return " ".join([outcome, *(f"It did run {action}." for action in turn.actions)]).strip(), turn.topic
