"""Events gain `split_from`. The journal tells which series were split off by an edit of "this and the following"."""

import json
from typing import Any

from peewee import Database


def up(migrator: Any, db: Database) -> None:
    mark, first = db.param, dict[str, str]()
    edits = f"SELECT body FROM project_change_set WHERE body LIKE {mark} ORDER BY number"
    for (body,) in db.execute_sql(edits, ("%UNTIL=%",)).fetchall():
        changes = [(each.get("before"), each.get("after")) for each in json.loads(body)["changes"]]
        cut = {old["created"]: old["id"] for old, new in changes if old and new and _is_cut(old, new)}
        for tail in (new for old, new in changes if new and not old and new["type"] == "Event"):
            # A later part keeps the moment at which its series was made, which no new event has.
            if not tail.get("series") and (head := cut.get(tail.get("created"))):
                first[tail["id"]] = first.get(head, head)
    for tail_id, head in first.items():
        old_text = f'"type":"Event","id":"{tail_id}",'
        for table in ("project_record", "project_change_set"):
            update = f"UPDATE {table} SET body = REPLACE(body, {mark}, {mark}) WHERE body LIKE {mark}"
            db.execute_sql(update, (old_text, f'{old_text}"split_from":"{head}",', f"%{old_text}%"))


def _is_cut(old: dict[str, Any], new: dict[str, Any]) -> bool:
    return bool(old["type"] == "Event" and old.get("created") and old.get("repeat") != new.get("repeat"))
