"""Checking a turn's changes together, and saving all of them or none."""

from rumbo.assistant.account import Question, draft_of
from rumbo.assistant.claims import done_by, unfounded_claims
from rumbo.assistant.desk import Desk
from rumbo.assistant.erasing import drop_draft
from rumbo.assistant.logbook import Logbook
from rumbo.assistant.messages import Said, from_person, words_of_person
from rumbo.assistant.namesakes import guesses
from rumbo.assistant.review import refused
from rumbo.errors import RumboError
from rumbo.messages import Message, say
from rumbo.operations.memory.records import MemoryChange
from rumbo.operations.memory.staging import commit_staged, move_staged
from rumbo.operations.project.drafts import commit_draft, discard_draft, warnings_that_hold
from rumbo.operations.project.snapshot import looking
from rumbo.runs.record import INTERRUPTED
from rumbo.runs.register import is_running
from rumbo.store.database import writing
from rumbo.tools.approval import draft_must_wait, memories_in

_TURNS_IN_MIND = 4


def objection_to(desk: Desk, said: str) -> str | None:
    """What to tell a model whose answer claims something that no tool did."""
    changes = draft_of(desk.workspace, desk.logbook.page()).changes
    done = done_by([*changes, *(each.info for each in _memories(desk))], desk.logbook.standing())
    if not (claims := unfounded_claims(said, done)):
        return None
    return (
        f"Your answer was not shown. It says “{claims[0].strip()}”, and no tool call of this turn did that. "
        "If it should be done, call the tool. Otherwise write the whole answer again, truthfully; "
        'say how things stand with "is" («está»), and of what was done before this turn say "earlier" («antes»).'
    )


def question_on_draft(desk: Desk) -> Question | None:
    """What must be put to the person before the draft is saved. No --yes covers a guess, or half a request."""
    page, deeds, memories = desk.logbook.page(), desk.logbook.standing(), _memories(desk)
    if not page.draft or not (draft_of(desk.workspace, page).changes or memories):
        return None
    calls = [deed.call for deed in deeds if deed.nature == "drafted" and not deed.problem]
    tainted = desk.transcript.is_tainted()
    by_policy = draft_must_wait(desk.workspace, page.draft, calls, read_outside=tainted, yes=desk.request.yes)
    reasons = [reason.message for reason in by_policy]
    if any(not deed.declined for deed in refused(deeds, desk.context.record.subject)):
        reasons.append(say("It is only part of what was asked for.", "Es solo una parte de lo pedido."))
    reasons += _guesses(desk)
    return Question(reasons, [each.description for each in memories], {}) if reasons else None


def settle_warnings(desk: Desk) -> None:
    """A later edit of the turn may have removed what an earlier one was warned of."""
    raised = [each for deed in desk.logbook.standing() if not deed.problem for each in deed.warnings]
    if raised and (draft := desk.logbook.page().draft):
        desk.logbook.note(cautions=tuple(warnings_that_hold(desk.workspace, draft, raised)))


def start_again(desk: Desk, feedback: str) -> Said:
    """Throws the draft away, and gives the message that tells the model."""
    with writing(desk.workspace.db):
        page = desk.logbook.page()
        drop_draft(desk.workspace, page)
        desk.logbook.note(draft=None, said="", cautions=None, attempt=page.attempt + 1)
    note = (
        "The person saw this turn's changes and answered as follows. ALL of them were discarded, new ids too. "
        "Make again those that are still wanted."
    )
    return from_person(feedback, note)


def commit(desk: Desk) -> bool:
    """False if the project has moved so that the draft would now do something else, which is to be checked anew."""
    workspace, logbook, run = desk.workspace, desk.logbook, desk.context.record.id
    page = logbook.page()
    if page.committed or not page.draft:
        return True
    desk.context.begin("assistant", "Rumbo", Message("saving", "guardando"))
    with writing(workspace.db):
        if not is_running(workspace.db, run):
            raise INTERRUPTED.error()
        try:
            commit_draft(workspace, page.draft)
        except RumboError as error:
            if error.code == "needs_confirmation":
                discard_draft(workspace, page.draft)
                move_staged(workspace, page.draft, error.details["id"])
                logbook.note(draft=error.details["id"])
                return False
            drop_draft(workspace, page)
            logbook.note(draft=None, said="", failure=error.message)
            return True
        kept = commit_staged(workspace, page.draft)
        discard_draft(workspace, page.draft)  # One that came to nothing is still there.
        logbook.note(
            committed=True, remembered=tuple(m.description for m in kept), memories=tuple(m.info for m in kept)
        )
    return True


def _memories(desk: Desk) -> list[MemoryChange]:
    draft = desk.logbook.page().draft
    return memories_in(desk.workspace, draft) if draft else []


def _guesses(desk: Desk) -> list[str]:
    workspace, transcript = desk.workspace, desk.transcript
    request, earlier = (words_of_person(transcript.messages(turns)) for turns in (1, _TURNS_IN_MIND))
    before = transcript.before(desk.context.record.id)
    in_hand = draft_of(workspace, Logbook(workspace.db, before).page()) if before else None
    ids = [change.id for change in in_hand.changes] if in_hand and in_hand.applied else []
    with looking(workspace) as look:
        return guesses(look.state, desk.logbook.standing(), request, earlier, ids)
