"""A stopped run's halt gains the `limit` that it reached, which only its text gave before."""

import json
import re
from typing import Any

from peewee import Database


def up(migrator: Any, db: Database) -> None:
    mark = db.param
    for id_, body in db.execute_sql("SELECT id, body FROM run WHERE status = 'stopped'").fetchall():
        record = json.loads(body)
        halt = record.get("halt")
        named = halt and re.search(r"(?<=--max-)(?:calls|tokens|usd|seconds)|(?<=monthly )cap", json.dumps(halt))
        if named and halt["code"] == "budget_reached":
            halt["limit"] = named[0]
            encoded = json.dumps(record, ensure_ascii=False, separators=(",", ":"))
            db.execute_sql(f"UPDATE run SET body = {mark} WHERE id = {mark}", (encoded, id_))
