"""What every operation is given: the settings, the database, the registry and a listener for progress."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Protocol, Self

from rumbo.progress import Listener, ignore
from rumbo.settings import Settings

if TYPE_CHECKING:
    from peewee import Database

    from rumbo.operations.core.declaration import Operation
    from rumbo.operations.runs.results import RunKind
    from rumbo.project.actors import Actor
    from rumbo.workflows.shared.drawing import Edge

Role = Literal["owner", "member", "viewer"]


class Registry(Protocol):
    """What the layers above add: their operations, kinds of run and graphs. `rumbo.registry` loads each on demand."""

    def __hash__(self) -> int: ...

    def every_operation(self) -> list["Operation"]: ...

    def run_kind(self, name: str) -> "RunKind": ...

    def assistant_edges(self) -> list["Edge"]: ...

    def load_workflows(self) -> None: ...


class Workspace:
    role: Role = "owner"
    """What the person who is acting may do. Only a server, or a worker on its behalf, lowers it."""

    hand_over: Callable[[str], None] | None = None
    """Takes the id of a run that is ready to go on, so that the operation returns without waiting for it."""

    draft: str | None = None
    """The stored draft that project reads see and project writes join."""

    seen: int | None = None
    """The revision at which the caller read the project. An edit to a record changed since then is refused."""

    for_model: bool = False
    """Whether the operation is being called as a tool."""

    may_replace: frozenset[str] = frozenset()
    """The files that the person, when asked, has agreed to overwrite."""

    def __init__(self, settings: Settings, registry: Registry, on_progress: Listener = ignore) -> None:
        self.settings = settings
        self.registry = registry
        self.on_progress = on_progress
        if os.path.exists(settings.keys_file):  # noqa: PTH110 - Path.exists raises on a folder that cannot be read.
            from rumbo.operations.admin.keys import use_saved_keys

            use_saved_keys(settings)

    @cached_property
    def db(self) -> "Database":
        from rumbo.store.database import open_database

        return open_database(self.settings)

    @property
    def actor(self) -> "Actor":
        """The account that is acting. Ask it, and never `settings.me`, whose a thing is."""
        from rumbo.project.actors import actor_of

        return actor_of(self.db, self.settings)

    def paying_for_embeddings(self) -> AbstractContextManager[None]:
        """Meanwhile they are charged to the account that is acting, within the settings' limit in dollars."""
        if not self.settings.embeddings:
            return nullcontext()
        from rumbo.models.ledger import ledger_of_a_command
        from rumbo.models.limits import Limits
        from rumbo.models.metering import Meter, metered

        limits = Limits.from_settings(self.settings)
        return metered(lambda: Meter(ledger_of_a_command(self.db, self.actor.id), lambda: limits))

    def close(self) -> None:
        """Closes this thread's connection, if it has one. SQLite then folds its log into the database file."""
        if "db" in vars(self):
            self.db.close()

    def varied(self, **attributes: Any) -> Self:
        """A workspace on the same database, with other values for some of its attributes."""
        other = copy(self)
        vars(other).update(attributes, db=self.db)
        return other

    def with_settings(self, **changes: Any) -> Self:
        return self.varied(settings=replace(self.settings, **changes))
