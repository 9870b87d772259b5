"""Memories in the terminal."""

from collections.abc import Sequence

from rumbo.assistant.memories import Remembered
from rumbo.cli.screen import Screen
from rumbo.messages import Message, say
from rumbo.operations.project.memories import Memory, worded

_KINDS = {
    "fact": Message("fact", "dato"),
    "preference": Message("preference", "preferencia"),
    "note": Message("note", "nota"),
}


def add_memory(result: Remembered, screen: Screen) -> None:
    _show(result, screen, say("Remembered", "Recordado"))


def edit_memory(result: Remembered, screen: Screen) -> None:
    _show(result, screen, say("Corrected", "Corregido"))


def remove_memory(result: Remembered, screen: Screen) -> None:
    _show(result, screen, say("Forgotten", "Olvidado"))


def list_memories(memories: Sequence[Memory], screen: Screen) -> None:
    for memory in memories:
        _show_memory(memory, screen)
    if not memories:
        screen.line(say("No memories. Use “rumbo memory add”.", "No hay recuerdos. Usa «rumbo memory add»."))


def _show(result: Remembered, screen: Screen, done: str) -> None:
    screen.line((done, "green") if result.applied else say("It was already so.", "Ya estaba así."))
    _show_memory(result.memory, screen)


def _show_memory(memory: Memory, screen: Screen) -> None:
    facts = [str(_KINDS[memory.kind]), f"{memory.updated:%Y-%m-%d}"]
    if memory.by == "assistant":
        facts.append(say("written by the assistant", "escrito por el asistente"))
    if memory.shared:
        facts.append(say("shared", "compartido"))
    screen.line((memory.id, "bold"), "  ", worded(memory), "  ", (" · ".join(facts), "dim"))
