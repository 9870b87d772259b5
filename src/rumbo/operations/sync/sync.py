"""The `sync` command, and confirming what it left waiting."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from rumbo.errors import RumboError
from rumbo.messages import say
from rumbo.operations.core.declaration import About, Effect, operation
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.project.editing import contradiction
from rumbo.operations.project.results import Notice, Outcome
from rumbo.operations.sync.calendars import Outgoing

if TYPE_CHECKING:
    from rumbo.operations.sync.round import SyncRound


@dataclass(frozen=True)
class Synced(Outcome):
    """`changes` were made here, and `sent` outside. `id` is the last change set: each calendar makes its own."""

    sent: list[Outgoing]
    error: dict[str, str] | None

    @property
    def ok(self) -> bool:
        return self.error is None


@operation(
    "sync",
    Effect.IRREVERSIBLE,
    "Exchange changes with your calendars. Inviting people and deleting outside wait for your approval.",
    "Intercambia los cambios con tus calendarios. Invitar y eliminar fuera esperan a tu aprobación.",
    role="member",
)
def sync(
    app: Workspace,
    calendar: Annotated[str | None, About("Only this calendar", "Solo este calendario")] = None,
    *,
    yes: Annotated[
        bool, About("Approve all invitations and deletions", "Aprueba las invitaciones y eliminaciones")
    ] = False,
    decline: Annotated[
        bool, About("Invite nobody, and bring back what was deleted", "No invita a nadie y recupera lo eliminado")
    ] = False,
) -> Synced:
    if yes and decline:
        raise contradiction("--yes", "--decline")
    return _concluded(_round(app, calendar, lambda token: yes, decline))


def is_approval(id_: str) -> bool:
    """Whether an id to confirm is a sync's, and not a change set's."""
    return id_.strip().startswith("s-")


def confirm_sync(app: Workspace, id_: str) -> Synced:
    """Makes the steps that were shown under that id, if they are still the ones that wait."""
    first = _round(app, None, lambda token: False, False)
    tokens = first.approved_by(id_)
    if not tokens:
        if not first.waiting:
            first.notices.append(
                Notice("nothing_waits", None, say("Nothing awaits approval.", "No hay nada por aprobar."))
            )
        return _concluded(first)
    first.waiting.clear()
    first.run(None, tokens.__contains__, False)
    return _concluded(first)


def _round(app: Workspace, calendar: str | None, approves: Callable[[str], bool], decline: bool) -> "SyncRound":
    from rumbo.operations.sync.round import SyncRound

    round_ = SyncRound(app)
    round_.run(calendar, approves, decline)
    return round_


def _concluded(round_: "SyncRound") -> Synced:
    failures = list(round_.failures.values())
    error = {"code": failures[0].code, "message": " ".join(each.message for each in failures)} if failures else None
    notices = list(dict.fromkeys(round_.notices))
    outcome = Outcome(bool(round_.changes or round_.sent), round_.change_set, round_.changes, notices, [])
    if not round_.waiting:
        return Synced(**vars(outcome), sent=round_.sent, error=error)
    id_, waiting = round_.approval_id(), [each for steps in round_.waiting.values() for each in steps.values()]
    notices += [*failures, *(Notice("awaits_approval", each.event, each.message) for each in waiting)]
    raise RumboError(
        "needs_confirmation",
        f"Invitations and deletions wait for you. Approve them with “rumbo confirm {id_}”, "
        "or drop them with “rumbo sync --decline”.",
        f"Las invitaciones y eliminaciones te esperan. Apruébalas con «rumbo confirm {id_}» "
        "o descártalas con «rumbo sync --decline».",
        details={"id": id_, "waiting": waiting, "sent": round_.sent},
        result=vars(outcome),
    )
