"""What the assistant remembers: list, add, edit and remove."""

import re
from dataclasses import dataclass, replace
from datetime import datetime
from secrets import token_hex
from typing import Annotated, get_args

from rumbo.errors import RumboError
from rumbo.language.words import words
from rumbo.messages import one_line, say
from rumbo.models.providers import holds_key
from rumbo.operations.core.declaration import About, Effect, ProjectTool, operation
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.project.memories import Kind, Memory, MemoryChange, make_change, memories_of, worded
from rumbo.operations.project.results import ChangeInfo
from rumbo.project.names import checked, name_key
from rumbo.project.records import given
from rumbo.store.database import writing

LONGEST_TEXT = 800
MOST_MEMORIES = 5_000

_HABIT = re.compile(
    r"\b(prefer\w*|prefier\w*|always|never|usually|likes?|hates?|avoid|siempre|nunca|suel[eo]n?|gustan?|evita\w*"
    r"|by default|por defecto|(don|doesn) t|do(es)? not|no (me|se|nos|quiero))\b"
)

Which = Annotated[str, About("Its id, or words that only it has", "Su id, o palabras que solo tenga ese recuerdo")]
KindOf = Annotated[
    Kind | None,
    About(
        "A preference is recalled in every conversation; a fact or a working note, when it is relevant",
        "Una preferencia se recuerda en toda conversación; un dato o una nota de trabajo, cuando viene al caso",
    ),
]
Subject = Annotated[
    str | None,
    About(
        "Its subject. A note replaces the earlier note on the same subject",
        "Su tema. Una nota sustituye a la nota anterior del mismo tema",
    ),
]
Shared = Annotated[
    bool | None, About("Recall it for the whole team (owners only)", "Para todo el equipo (solo propietarios)")
]


@dataclass(frozen=True)
class Remembered:
    """`applied` is false in a draft, and when there was nothing to change."""

    applied: bool
    changes: list[ChangeInfo]
    memory: Memory


@operation(
    "memory add",
    Effect.WRITES,
    "Remember a fact, a preference or a note for later conversations.",
    "Recuerda un dato, una preferencia o una nota para otras conversaciones.",
    role="member",
    tool=ProjectTool("adding the memory", "añadiendo el recuerdo", small="text", outside_text="never"),
)
def add_memory(
    app: Workspace,
    text: Annotated[str, About("One statement that stands on its own", "Una frase que se entienda por sí sola")],
    *,
    kind: KindOf = None,
    about: Subject = None,
    shared: Shared = None,
) -> Remembered:
    kind = kind or ("preference" if _HABIT.search(" ".join(words(text))) else "fact")
    id_ = f"m-{token_hex(4)}"
    new = _stamped(
        app, Memory(id_, text, kind, about or "", "person", "", bool(shared), datetime.now(app.settings.zone), "")
    )
    with writing(app.db):
        known = memories_of(app)
        for old in (memory for memory in known if memory.shared == new.shared):
            if name_key(worded(old)) == name_key(worded(new)):
                return Remembered(False, [], old)
            if old.kind == new.kind == "note" and new.about and name_key(old.about) == name_key(new.about):
                return _changed(app, MemoryChange(old, replace(new, id=old.id)))
        if len(known) >= MOST_MEMORIES:
            raise RumboError(
                "too_many",
                f"There are {MOST_MEMORIES} memories already. Remove some with “rumbo memory remove”.",
                f"Ya hay {MOST_MEMORIES} recuerdos. Elimina alguno con «rumbo memory remove».",
            )
        return _changed(app, MemoryChange(None, new))


@operation(
    "memory list",
    Effect.READS,
    "List or search what is remembered.",
    "Lista o busca recuerdos.",
    key="memories",
    role="viewer",
    tool=ProjectTool("looking at what it remembers", "consultando lo que recuerda", outside_text="never"),
)
def list_memories(
    app: Workspace,
    words: Annotated[str | None, About("Only those on this subject", "Solo los que traten de esto")] = None,
    *,
    kind: Annotated[Kind | None, About("Only those of this kind", "Solo los de este tipo")] = None,
) -> list[Memory]:
    from rumbo.assistant.recall import matching

    memories = [memory for memory in memories_of(app) if kind in (None, memory.kind)]
    return matching(memories, words) if words else memories


@operation(
    "memory edit",
    Effect.WRITES,
    "Correct a memory.",
    "Corrige un recuerdo.",
    role="member",
    tool=ProjectTool(
        "changing the memory", "modificando el recuerdo", outside_text="never", refuses_stale=True, like="memory add"
    ),
)
def edit_memory(
    app: Workspace,
    memory: Which,
    *,
    text: Annotated[str | None, About("Its new text", "Su nuevo texto")] = None,
    kind: KindOf = None,
    about: Subject = None,
    shared: Shared = None,
) -> Remembered:
    with writing(app.db):
        old = _find(app, memory)
        new = replace(old, **given(text=text, kind=kind, about=about, shared=shared))
        if new == old:
            return Remembered(False, [], old)
        return _changed(app, MemoryChange(old, _stamped(app, new)))


@operation(
    "memory remove",
    Effect.WRITES,
    "Forget a memory.",
    "Olvida un recuerdo.",
    role="member",
    tool=ProjectTool(
        "removing the memory", "quitando el recuerdo", outside_text="never", removes=True, refuses_stale=True
    ),
)
def remove_memory(app: Workspace, memory: Which) -> Remembered:
    with writing(app.db):
        return _changed(app, MemoryChange(_find(app, memory), None))


def _changed(app: Workspace, change: MemoryChange) -> Remembered:
    # A shared memory is put before everyone's assistant, so neither a member nor a model writes one.
    if any(each and each.shared for each in (change.before, change.after)) and (app.draft or app.role != "owner"):
        raise RumboError(
            "forbidden",
            "Only an owner, in person, can share a memory or change a shared one. Keep one that is not shared.",
            "Solo quien administra Rumbo puede, en persona, compartir un recuerdo o cambiar uno compartido. "
            "Guarda uno sin compartir.",
        )
    make_change(app, change)
    return Remembered(not app.draft, [change.info], change.memory)


def _stamped(app: Workspace, memory: Memory) -> Memory:
    """The memory as it is kept: on one line with nothing invisible, and marked with who wrote it and when."""
    text, about = one_line(checked(memory.text)), one_line(checked(memory.about))
    if not text or len(text + about) > LONGEST_TEXT:
        raise RumboError(
            "bad_value",
            f"A memory needs between 1 and {LONGEST_TEXT} characters, not {len(text and text + about)}.",
            f"Un recuerdo debe tener entre 1 y {LONGEST_TEXT} caracteres, no {len(text and text + about)}.",
        )
    if memory.kind not in get_args(Kind):
        raise RumboError(
            "bad_value",
            f"“{memory.kind}” is not a kind of memory. Use fact, preference or note.",
            f"«{memory.kind}» no es un tipo de recuerdo. Usa fact, preference o note.",
        )
    if holds_key(f"{about} {text}"):
        raise RumboError(
            "bad_value",
            "That seems to hold a key or a password, and memories are sent to the model. Leave it out.",
            "Parece contener una clave o una contraseña, y los recuerdos se envían al modelo. Quítala.",
        )
    memory = replace(memory, owner=app.settings.me or "", account=app.actor.id, updated=datetime.now(app.settings.zone))
    return replace(memory, text=text, about=about, by="assistant" if app.draft else "person")


def _find(app: Workspace, reference: str) -> Memory:
    memories, wanted = memories_of(app), words(reference)
    found = (
        [memory for memory in memories if memory.id == reference.strip().lower()]
        or [memory for memory in memories if words(memory.text) == wanted]
        or [memory for memory in memories if wanted and set(wanted) <= set(words(worded(memory)))]
    )
    if len(found) == 1:
        return found[0]
    reference = checked(reference)[:80]
    if not found:
        raise RumboError(
            "unknown_memory",
            f"No memory matches “{reference}”. See them with “rumbo memory list”.",
            f"Ningún recuerdo coincide con «{reference}». Consúltalos con «rumbo memory list».",
        )
    options = "; ".join(f"{memory.id} {say('“{}”', '«{}»').format(memory.text[:60])}" for memory in found[:5])
    raise RumboError(
        "ambiguous_name",
        f"“{reference}” matches {len(found)} memories: {options}. Give the id of one.",
        f"«{reference}» coincide con {len(found)} recuerdos: {options}. Indica el id de uno.",
    )
