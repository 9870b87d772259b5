"""What each conversation and MCP client has read of a record."""

from typing import Any

import peewee


def up(migrator: Any, db: peewee.Database) -> None:
    class ReadSet(peewee.Model):
        reader = peewee.TextField()
        record = peewee.TextField()
        fields = peewee.TextField()
        at = peewee.DoubleField(index=True)

        class Meta:
            table_name = "read_set"
            primary_key = peewee.CompositeKey("reader", "record")

    with db.bind_ctx([ReadSet]):
        db.create_tables([ReadSet])
