"""A memory, and a change to one."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from rumbo.messages import say
from rumbo.operations.project.results import ChangeInfo

Kind = Literal["fact", "preference", "note"]


@dataclass(frozen=True)
class Memory:
    """`about` is its subject. A `shared` one is recalled for the whole team, and any other only for its `account`.

    `owner` is the name under which it was kept.
    """

    id: str
    text: str
    kind: Kind
    about: str
    by: Literal["person", "assistant"]
    owner: str
    shared: bool
    updated: datetime
    account: str


@dataclass(frozen=True)
class MemoryChange:
    before: Memory | None
    after: Memory | None

    @property
    def memory(self) -> Memory:
        memory = self.after or self.before
        assert memory is not None
        return memory

    @property
    def action(self) -> Literal["added", "changed", "removed"]:
        return "added" if self.before is None else "removed" if self.after is None else "changed"

    @property
    def info(self) -> ChangeInfo:
        """In the shape of a change to the project."""
        old, new = (vars(each) if each else {} for each in (self.before, self.after))
        differing = [name for name in ("text", "kind", "about", "shared") if old.get(name) != new.get(name)]
        before, after = ({name: each[name] for name in differing if each} for each in (old, new))
        return ChangeInfo(self.action, "memory", self.memory.id, self.memory.text, True, before, after)

    @property
    def description(self) -> str:
        """All that a model will be shown of it, so that what is approved is what is kept."""
        id_, text = self.memory.id, worded(self.memory)
        if self.before is None:
            return say(f"Remember “{text}” ({id_})", f"Recordar «{text}» ({id_})")
        if self.after is None:
            return say(f"Forget “{text}” ({id_})", f"Olvidar «{text}» ({id_})")
        old = worded(self.before)
        return say(f"Remember “{text}” instead of “{old}” ({id_})", f"Recordar «{text}» en vez de «{old}» ({id_})")


def worded(memory: Memory) -> str:
    return f"{memory.about}: {memory.text}" if memory.about else memory.text
