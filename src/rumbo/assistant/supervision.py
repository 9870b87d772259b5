"""Checking a turn's changes together, and saving all of them or none."""

from rumbo.assistant.ambiguity import guesses
from rumbo.assistant.claims import done_by, unfounded_claims
from rumbo.assistant.context import TurnContext
from rumbo.assistant.messages import ChatMessage, from_person, words_of_person
from rumbo.assistant.tool_log import ToolLog, drop_draft, refused
from rumbo.assistant.turn_summary import Question, draft_of
from rumbo.errors import RumboError
from rumbo.messages import Message, say
from rumbo.operations.project.drafts import commit_draft, discard_draft, warnings_that_hold
from rumbo.operations.project.memories import MemoryChange, commit_staged, move_staged
from rumbo.operations.project.snapshot import read_snapshot
from rumbo.runs.record import INTERRUPTED
from rumbo.runs.repository import is_running
from rumbo.store.database import writing
from rumbo.tools.approval import draft_must_wait, memories_in

_TURNS_IN_MIND = 4


def objection_to(context: TurnContext, said: str) -> str | None:
    """What to tell a model whose answer claims something that no tool did."""
    changes = draft_of(context.workspace, context.tool_log.turn_record()).changes
    done = done_by([*changes, *(each.info for each in _memories(context))], context.tool_log.current())
    if not (claims := unfounded_claims(said, done)):
        return None
    return (
        f"Your answer was not shown. It says “{claims[0].strip()}”, and no tool call of this turn did that. "
        "If it should be done, call the tool. Otherwise write the whole answer again, truthfully; "
        'say how things stand with "is" («está»), and of what was done before this turn say "earlier" («antes»).'
    )


def question_on_draft(context: TurnContext) -> Question | None:
    """What must be put to the person before the draft is saved. No --yes covers a guess, or half a request."""
    turn_record, entries, memories = context.tool_log.turn_record(), context.tool_log.current(), _memories(context)
    if not turn_record.draft or not (draft_of(context.workspace, turn_record).changes or memories):
        return None
    calls = [entry.call for entry in entries if entry.nature == "drafted" and not entry.problem]
    tainted = context.transcript.is_tainted()
    by_policy = draft_must_wait(
        context.workspace, turn_record.draft, calls, read_outside=tainted, yes=context.request.yes
    )
    reasons = [reason.message for reason in by_policy]
    if any(not entry.declined for entry in refused(entries, context.run.record.subject)):
        reasons.append(say("It is only part of what was asked for.", "Es solo una parte de lo pedido."))
    reasons += _guesses(context)
    return Question(reasons, [each.description for each in memories], {}) if reasons else None


def settle_warnings(context: TurnContext) -> None:
    """A later edit of the turn may have removed what an earlier one was warned of."""
    raised = [each for entry in context.tool_log.current() if not entry.problem for each in entry.warnings]
    if raised and (draft := context.tool_log.turn_record().draft):
        context.tool_log.update(cautions=tuple(warnings_that_hold(context.workspace, draft, raised)))


def start_again(context: TurnContext, feedback: str) -> ChatMessage:
    """Throws the draft away, and gives the message that tells the model."""
    with writing(context.workspace.db):
        turn_record = context.tool_log.turn_record()
        drop_draft(context.workspace, turn_record)
        context.tool_log.update(draft=None, said="", cautions=None, attempt=turn_record.attempt + 1)
    note = (
        "The person saw this turn's changes and answered as follows. ALL of them were discarded, new ids too. "
        "Make again those that are still wanted."
    )
    return from_person(feedback, note)


def commit(context: TurnContext) -> bool:
    """False if the project has moved so that the draft would now do something else, which is to be checked anew."""
    workspace, tool_log, run = context.workspace, context.tool_log, context.run.record.id
    turn_record = tool_log.turn_record()
    if turn_record.committed or not turn_record.draft:
        return True
    context.run.begin("assistant", "Rumbo", Message("saving", "guardando"))
    with writing(workspace.db):
        if not is_running(workspace.db, run):
            raise INTERRUPTED.error()
        try:
            commit_draft(workspace, turn_record.draft)
        except RumboError as error:
            if error.code == "needs_confirmation":
                discard_draft(workspace, turn_record.draft)
                move_staged(workspace, turn_record.draft, error.details["id"])
                tool_log.update(draft=error.details["id"])
                return False
            drop_draft(workspace, turn_record)
            tool_log.update(draft=None, said="", failure=error.message)
            return True
        kept = commit_staged(workspace, turn_record.draft)
        discard_draft(workspace, turn_record.draft)  # One that came to nothing is still there.
        tool_log.update(
            committed=True, remembered=tuple(m.description for m in kept), memories=tuple(m.info for m in kept)
        )
    return True


def _memories(context: TurnContext) -> list[MemoryChange]:
    draft = context.tool_log.turn_record().draft
    return memories_in(context.workspace, draft) if draft else []


def _guesses(context: TurnContext) -> list[str]:
    workspace, transcript = context.workspace, context.transcript
    request, earlier = (words_of_person(transcript.messages(turns)) for turns in (1, _TURNS_IN_MIND))
    before = transcript.before(context.run.record.id)
    in_hand = draft_of(workspace, ToolLog(workspace.db, before).turn_record()) if before else None
    ids = [change.id for change in in_hand.changes] if in_hand and in_hand.applied else []
    with read_snapshot(workspace) as look:
        return guesses(look.state, context.tool_log.current(), request, earlier, ids)
