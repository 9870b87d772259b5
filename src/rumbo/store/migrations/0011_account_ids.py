"""What was filed under a name, or under a person, now belongs to an account's id.

Each name that acted in a terminal gets an account that cannot sign in, and what had no name is the first owner's.
Accounts keep their keys, which from here on are only ids.
"""

import json
import re
import unicodedata
from hashlib import sha256
from typing import Any

from peewee import Database

_OWNER = "owner"
_PRIVATE = '"outside":{{"owner":"{}"'


def up(migrator: Any, db: Database) -> None:
    db.execute_sql("ALTER TABLE account ADD COLUMN signs_in BOOLEAN NOT NULL DEFAULT TRUE")
    db.execute_sql("ALTER TABLE account ADD COLUMN same_as TEXT")
    db.execute_sql("ALTER TABLE account ADD COLUMN tz TEXT")
    db.execute_sql("ALTER TABLE project_change_set ADD COLUMN account TEXT")
    accounts = _Accounts(db)
    for (name,) in _run(db, "SELECT DISTINCT COALESCE(author, '') FROM project_change_set"):
        _run(db, "UPDATE project_change_set SET account = ? WHERE COALESCE(author, '') = ?", accounts.of(name), name)
    for id_, name in _run(db, "SELECT id, owner FROM conversation"):
        _run(db, "UPDATE conversation SET owner = ? WHERE id = ?", accounts.of(name), id_)
    for upload, name in _run(db, "SELECT DISTINCT upload, person FROM uploaded_file"):
        _run(db, "UPDATE uploaded_file SET person = ? WHERE upload = ?", accounts.of(name), upload)
    _file_runs(db, accounts)
    _file_memories(db, accounts)
    _file_exposure(db, accounts)
    _file_calendars(db, accounts)


class _Accounts:
    def __init__(self, db: Database) -> None:
        self._db = db
        rows = _run(db, "SELECT key, name, person FROM account")
        self.by_name = {"": _OWNER, _OWNER: _OWNER} | {_folded(name): key for key, name, _ in rows}
        self.by_person = {person: key for key, _, person in rows if person}

    def of(self, name: str | None) -> str:
        folded = _folded(name or "")
        if folded not in self.by_name:
            key = self.by_name[folded] = "a-" + sha256(f"0 {folded}".encode()).hexdigest()[:12]
            columns = "key, name, role, monthly_usd, monthly_tokens, removed, signs_in"
            _run(self._db, f"INSERT INTO account ({columns}) VALUES (?, ?, 'owner', 0, 0, FALSE, FALSE)", key, name)
        return self.by_name[folded]


def _file_runs(db: Database, accounts: _Accounts) -> None:
    for (id_,) in _run(db, "SELECT id FROM run"):
        record = json.loads(_run(db, "SELECT body FROM run WHERE id = ?", id_)[0][0])
        record["account"] = accounts.of(record.get("by"))
        _run(db, "UPDATE run SET body = ? WHERE id = ?", _encoded(record), id_)


def _file_memories(db: Database, accounts: _Accounts) -> None:
    def filed(memory: Any) -> Any:
        return memory and memory | {"account": accounts.of(memory["owner"])}

    for id_, body in _run(db, "SELECT id, body FROM memory"):
        memory = filed(json.loads(body))
        _run(db, "UPDATE memory SET owner = ?, body = ? WHERE id = ?", memory["account"], _encoded(memory), id_)
    for id_, body in _run(db, "SELECT id, body FROM memory_change"):
        change = {side: filed(memory) for side, memory in json.loads(body).items()}
        _run(db, "UPDATE memory_change SET body = ? WHERE id = ?", _encoded(change), id_)


def _file_exposure(db: Database, accounts: _Accounts) -> None:
    latest = {accounts.of(name): at for name, at in _run(db, "SELECT account, at FROM mcp_exposure ORDER BY at")}
    _run(db, "DELETE FROM mcp_exposure")
    for account, at in latest.items():
        _run(db, "INSERT INTO mcp_exposure (account, at) VALUES (?, ?)", account, at)


def _file_calendars(db: Database, accounts: _Accounts) -> None:
    """A person's calendars and private events go to the account that has the person, else to whoever synced first."""
    first_synced_by: dict[str, str] = {}
    private = "%" + _PRIVATE.format("%") + "%"
    for (number,) in _run(db, "SELECT number FROM project_change_set WHERE body LIKE ? ORDER BY number", private):
        account, body = _run(db, "SELECT account, body FROM project_change_set WHERE number = ?", number)[0]
        for person in set(re.findall(r'"outside":\{"owner":"([^"]*)"', body)):
            first_synced_by.setdefault(person, account)
    calendars = _run(db, "SELECT id, owner, body FROM sync_calendar")
    owners = {"": _OWNER}
    for person in sorted({*first_synced_by, *(person for _, person, _ in calendars)} - {""}):
        owners[person] = accounts.by_person.get(person) or first_synced_by.get(person) or _named(db, accounts, person)
        _run(db, "UPDATE account SET person = ? WHERE key = ? AND person IS NULL", person, owners[person])
    for id_, person, body in calendars:
        calendar = json.loads(body) | {"owner": owners[person], "person": person}
        _run(db, "UPDATE sync_calendar SET owner = ?, body = ? WHERE id = ?", owners[person], _encoded(calendar), id_)
    for person, account in owners.items():
        old, new = _PRIVATE.format(person), _PRIVATE.format(_encoded(account)[1:-1])
        for table in ("project_record", "project_change_set", "sync_link"):
            _run(db, f"UPDATE {table} SET body = REPLACE(body, ?, ?) WHERE body LIKE ?", old, new, f"%{old}%")


def _named(db: Database, accounts: _Accounts, person: str) -> str:
    """The account of the name that the person went by in a terminal: theirs, or some of its words."""
    rows = _run(db, "SELECT body FROM project_record WHERE kind = 'p' AND number = ?", int(person[2:]))
    if not rows:
        return _OWNER
    name = json.loads(rows[0][0])["name"]
    used = _run(db, "SELECT name FROM account WHERE NOT signs_in AND person IS NULL")
    fitting = [each for (each,) in used if {*_folded(each).split()} <= {*_folded(name).split()}]
    return accounts.of(max(fitting, key=len, default=name))


def _run(db: Database, sql: str, *values: object) -> list[Any]:
    cursor = db.execute_sql(sql.replace("?", db.param), values)
    return list(cursor.fetchall()) if cursor.description else []


def _folded(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.casefold())
    return " ".join("".join(each for each in letters if not unicodedata.combining(each)).split())


def _encoded(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
