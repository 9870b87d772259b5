"""Finding accounts, and the person and the workspace of each."""

from typing import TypeVar

from rumbo.errors import RumboError
from rumbo.operations.core.workspace import Role, Workspace
from rumbo.project.actors import account_named, actor_with, add_terminal_account, all_accounts, tie
from rumbo.project.names import candidates, checked, name_key
from rumbo.project.record_cache import DecodedStorage
from rumbo.project.records import Person
from rumbo.store.account_tables import FIRST_OWNER, AccountRow
from rumbo.store.database import reading, writing

W = TypeVar("W", bound=Workspace)

DEFAULT_CAPS = {"monthly_usd": 10.0, "monthly_tokens": 2_000_000}


def workspace_of(workspace: W, account: AccountRow) -> W:
    """It acts as the account, with its role and language, and in its time zone or its person's."""
    me = workspace.settings.me if account.id == FIRST_OWNER else account.name
    theirs = workspace.with_settings(account=account.id, me=me, lang=account.lang or workspace.settings.lang)
    person = own_person(theirs)
    return theirs.with_settings(own_tz=account.tz or (person.zone if person else None)).varied(role=account.role)


def own_person(workspace: Workspace) -> Person | None:
    return workspace.actor.person_among(_people(workspace)) if workspace.settings.me else None


def account_of(workspace: Workspace) -> AccountRow:
    """The account that the person who is acting signs in to. A terminal's is the first owner's."""
    accounts, actor = open_accounts(workspace), workspace.actor
    return next((row for row in accounts if row.id == actor.id), accounts[0])


def find_account(workspace: Workspace, reference: str) -> AccountRow:
    """By its id, its name or its person's."""
    first, *others = open_accounts(workspace)
    reference, invited = checked(reference), {row.id: row for row in others}
    if name_key(reference) == FIRST_OWNER:
        return first
    if found := invited.get(reference) or invited.get(account_named(workspace.db, invited, reference)):
        return found
    raise RumboError(
        "unknown_account",
        f"There is no account called “{reference}”. See them with: rumbo account list",
        f"No hay ninguna cuenta llamada «{reference}». Consúltalas con: rumbo account list",
    )


def open_accounts(workspace: Workspace) -> list[AccountRow]:
    """Those that can sign in. The first owner's comes first, and is made the first time that anyone asks."""
    rows = all_accounts(workspace.db)
    if FIRST_OWNER not in rows:
        first = AccountRow.insert(id=FIRST_OWNER, name=FIRST_OWNER, role="owner", removed=False, **DEFAULT_CAPS)
        first.on_conflict_ignore().execute(workspace.db)
        return open_accounts(workspace)
    return [
        rows[FIRST_OWNER],
        *sorted((row for row in rows.values() if row.is_invited), key=lambda row: name_key(row.name)),
    ]


def name_first_owner(workspace: Workspace, name: str) -> bool:
    """Makes it one of the first owner's names, in a terminal too. False if it is somebody else's.

    What a terminal kept under their first name is theirs. A later name has to be unused.
    """
    db = workspace.db
    rows = all_accounts(db)
    id_, former = account_named(db, rows, name), [row for row in rows.values() if row.same_as]
    if id_ in rows and (rows[id_].signs_in or former):
        return id_ == FIRST_OWNER
    with writing(db):
        people = _people(workspace)
        names = [actor_with(rows, id_, name), *(actor_with(rows, FIRST_OWNER, row.name) for row in former)]
        person = next(filter(None, (each.sure_person_among(people) for each in names)), None)
        add_terminal_account(db, id_, name)
        AccountRow.update(same_as=FIRST_OWNER, person=None).where(AccountRow.id == id_).execute(db)
        tie(db, FIRST_OWNER, person.id if person else None)
    return True


def retire_owner_names(workspace: Workspace, but: str) -> None:
    """The first owner's other names are free for anyone again. What was kept under them stays the owner's."""
    for row in all_accounts(workspace.db).values():
        if row.same_as and name_key(row.name) != name_key(but):
            AccountRow.update(removed=True).where(AccountRow.id == row.id).execute(workspace.db)


def person_for(workspace: Workspace, account: str, name: str, role: Role, tz: str | None = None) -> str | None:
    """The id of the account's person: its own, else the one with that very name, who is added if they will work."""
    from rumbo.operations.project.people import add_person

    rows, people = all_accounts(workspace.db), _people(workspace)
    others = [row for row in rows.values() if row.id != account and not row.removed]
    taken = {row.person for row in others}
    if account in rows and rows[account].person in people.keys() - {row.person for row in others if row.signs_in}:
        return str(rows[account].person)
    found = candidates(Person, people, name)
    for person in found:
        if name_key(person.name) == name_key(name) and person.id not in taken:
            return person.id
    if found:
        raise RumboError(
            "ambiguous_name",
            f"“{name}” would be taken for {found[0].name}. Use the person's name exactly as the project has it, "
            "or a fuller one if this is someone else.",
            f"«{name}» se confundiría con {found[0].name}. Usa el nombre tal como figura en el proyecto, "
            "o uno más completo si es otra persona.",
        )
    return None if role == "viewer" else add_person(workspace, name, tz=tz or workspace.settings.tz).person.id


def _people(workspace: Workspace) -> dict[str, Person]:
    with reading(workspace.db):
        return {person.id: person for person in DecodedStorage(workspace.db).stored(Person)}
