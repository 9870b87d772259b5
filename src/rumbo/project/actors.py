"""Who is acting. What is somebody's own belongs to their account's id, which no change of name moves.

A server knows the account from its token. A terminal has only RUMBO_ME, so each name that acts there gets an account
that cannot sign in, and no name at all is the first owner.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, partial
from hashlib import sha256
from itertools import count

from peewee import Database

from rumbo.project.names import candidates, checked, name_key
from rumbo.project.records import Person
from rumbo.project.storage import Storage
from rumbo.settings import Settings
from rumbo.store.account_tables import FIRST_OWNER, AccountRow


@dataclass(frozen=True)
class Actor:
    """`ids` are the account's own and those of the terminal names that became it. `name` only signs what they do.

    `person` is the one that the account is tied to. The people of other invited accounts are `reserved`, and
    those of closed ones `released`: only their whole name leads to them.
    """

    id: str
    ids: frozenset[str]
    name: str | None
    role: str = "owner"
    invited: bool = False
    person: str | None = None
    accounts: Callable[[], Mapping[str, AccountRow]] = field(default=dict, compare=False, repr=False)

    @property  # Python 3.11 would hold every `cached_property` up while this waited for a connection.
    def reserved(self) -> frozenset[str]:
        rows = self.accounts().values()
        return frozenset(row.person for row in rows if row.is_invited and row.person and row.id != self.id)

    @property
    def released(self) -> frozenset[str]:
        return frozenset(row.person for row in self.accounts().values() if row.removed and row.person)

    def owns(self, account: str | None) -> bool:
        return account in self.ids

    def person_among(self, people: Mapping[str, Person]) -> Person | None:
        """Their own person or, until they have one, the only one that their name can mean."""
        if not self.name:
            return None
        if self.person and self.person in people:
            return people[self.person]
        free = [each for each in candidates(Person, people, self.name) if each.id not in self.reserved]
        found = [each for each in free if self._is_called(each) or not (self.invited or each.id in self.released)]
        return found[0] if len(found) == 1 else None

    def sure_person_among(self, people: Mapping[str, Person]) -> Person | None:
        """Not one who only has their name as a part of theirs."""
        person = self.person_among(people)
        return person if person and (person.id == self.person or self._is_called(person)) else None

    def _is_called(self, person: Person) -> bool:
        return name_key(person.name) == name_key(self.name or "")


def actor_of(db: Database, settings: Settings) -> Actor:
    name = checked(settings.me or "") or None
    if name and not settings.account:
        rows = all_accounts(db)
        return actor_with(rows, account_named(db, rows, name), name)
    # Every request asks several times, and few need to know of the others' accounts.
    id_ = settings.account or FIRST_OWNER
    own = AccountRow.select().where(AccountRow.id.in_([id_, FIRST_OWNER]) | AccountRow.same_as.is_null(False))
    actor = actor_with({row.id: row for row in own.execute(db)}, id_, name)
    return replace(actor, accounts=cache(partial(all_accounts, db)))


def actor_with(rows: Mapping[str, AccountRow], id_: str, name: str | None) -> Actor:
    id_ = (rows[id_].same_as if id_ in rows else None) or id_
    ids = frozenset([id_, *(row.id for row in rows.values() if row.same_as == id_)])
    if (own := rows.get(id_)) is None:
        return Actor(id_, ids, name, accounts=lambda: rows)
    return Actor(id_, ids, name, own.role, own.is_invited, own.person, lambda: rows)


def all_accounts(db: Database) -> dict[str, AccountRow]:
    return {row.id: row for row in AccountRow.select().order_by(AccountRow.id).execute(db)}


def account_named(db: Database, rows: Mapping[str, AccountRow], name: str) -> str:
    """The open account with that very name, or whose person has it. Otherwise the id that it would be given."""
    key = name_key(name)
    if key == FIRST_OWNER:
        return FIRST_OWNER
    standing = sorted((row for row in rows.values() if not row.removed), key=lambda row: not row.signs_in)
    found = [row for row in standing if name_key(row.name) == key]
    if not found and any(row.person for row in standing):
        called = {person.id for person in Storage(db).stored(Person) if name_key(person.name) == key}
        found = [row for row in standing if row.person in called]
    return str(found[0].same_as or found[0].id) if found else unused_id(rows, name)


def unused_id(rows: Mapping[str, AccountRow], name: str) -> str:
    """Not random, so that a terminal can read as its name before it has written anything."""
    ids = ("a-" + sha256(f"{attempt} {name_key(name)}".encode()).hexdigest()[:12] for attempt in count())
    return next(id_ for id_ in ids if id_ not in rows)


def enrol(db: Database, actor: Actor) -> None:
    """Gives a terminal's name its account, when it first keeps something."""
    if not actor.invited and actor.id != FIRST_OWNER:
        add_terminal_account(db, actor.id, actor.name or "")


def add_terminal_account(db: Database, id_: str, name: str) -> None:
    values = {"role": "owner", "monthly_usd": 0, "monthly_tokens": 0, "removed": False, "signs_in": False}
    AccountRow.insert(id=id_, name=name, **values).on_conflict_ignore().execute(db)


def tie(db: Database, account: str, person: str | None) -> None:
    AccountRow.update(person=person).where(AccountRow.id == account).execute(db)


def keep_ties(db: Database, before: Mapping[str, Person], after: Mapping[str, Person]) -> None:
    """Ties to their person each account that knew them only by a name which is about to stop leading to them."""
    rows = all_accounts(db)
    for row in (each for each in rows.values() if not each.removed and each.id != FIRST_OWNER):
        actor = actor_with(rows, row.id, row.name)
        was = actor.person_among(before)
        if was is None or was.id == actor.person or was.id not in after:
            continue
        if after[was.id].name != was.name or actor.person_among(after) is None:
            tie(db, actor.id, was.id)
