"""`rumbo ask`, the `rumbo chat` prompt and earlier conversations."""

import sys
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, cast

import click
from msgspec.structs import replace

from rumbo.assistant import conversations
from rumbo.assistant.conversations import Conversation, ConversationInfo
from rumbo.assistant.turn import Turn
from rumbo.cli.call import Call
from rumbo.cli.screen import Screen
from rumbo.cli.views.kinds.ask import VIEW, TurnProgress
from rumbo.cli.views.outcomes import confirm_preview, show_outcome
from rumbo.cli.views.runs import APPROVE, CANCEL, LATER, ask_for_approval, show_approval_commands, show_run
from rumbo.errors import RumboError
from rumbo.language.words import fold
from rumbo.messages import Message, say
from rumbo.operations.runs import lifecycle
from rumbo.operations.runs.results import Run
from rumbo.runs.spending import describe_usage

if TYPE_CHECKING:
    from rumbo.assistant.turn_runs import Chat


_TURNS_RECALLED = 3
_EXIT = ("/exit", "/quit", "/salir", "exit", "quit", "salir")
_HELP = Message(
    "/undo undoes the last change · /resume goes on with a stopped turn · Ctrl-C stops one · /exit or Ctrl-D leaves",
    "/undo deshace el último cambio · /resume sigue un turno detenido · Ctrl-C lo detiene · /salir o Ctrl-D cierra",
)


def execute(call: Call) -> Any:
    if call.operation.name == "chat":
        return ChatPrompt(call).chat()
    return ChatPrompt(call).ask() if call.operation.name == "ask" else call.run()


def ask(turn: Turn, screen: Screen) -> None:
    show_turn(turn, screen)
    if turn.status == "done" and turn.answer.endswith("?"):
        reply = f'rumbo ask --conversation {turn.conversation} "…"'
        screen.line((say("To reply: ", "Para responder: ") + reply, "dim"))
    elif turn.status == "stopped":
        screen.note(say("Go on with: ", "Continúa con: ") + f"rumbo runs resume {turn.run}")


def chat(last: Turn | None, screen: Screen) -> None:
    """Each turn has been shown as it ended."""


def list_conversations(found: list[ConversationInfo], screen: Screen) -> None:
    if not found:
        screen.line(say("No conversations yet. Start one: rumbo chat", "Aún no hay ninguna. Empieza una: rumbo chat"))
        return
    screen.table(
        ["Id", say("Last turn", "Último turno"), say("Turns", "Turnos"), say("First request", "Primera petición")],
        [[(each.id, "cyan"), f"{each.updated:%Y-%m-%d %H:%M}", str(each.length), each.title] for each in found],
    )


def show_conversation(conversation: Conversation, screen: Screen) -> None:
    for turn in conversation.turns:
        screen.line(("› ", "bold cyan"), (turn.topic, "bold"), (f"  {turn.created:%Y-%m-%d %H:%M}", "dim"))
        show_turn(turn, screen)
        screen.line()
    if conversation.has_read_outside_text:
        screen.warn(
            say(
                "It has read outside text, so each change in it waits for approval.",
                "Ha leído texto externo, así que cada cambio espera aprobación.",
            )
        )


def remove_conversation(conversation: ConversationInfo, screen: Screen) -> None:
    screen.line(say("Erased: ", "Borrada: "), (conversation.id, "cyan"), " ", conversation.title)


def show_turn(turn: Turn, screen: Screen) -> None:
    if turn.status == "awaiting_approval":
        show_approval_commands(turn, screen)
        return
    VIEW.show_result(turn, screen)
    if turn.error:
        screen.note(turn.error.message, "red" if turn.status == "failed" else "yellow")
    idle = not (turn.changes or turn.remembered or turn.actions or turn.runs)
    screen.line((say("No changes · ", "Sin cambios · ") * idle + str(describe_usage(turn.usage)), "dim"))


class ChatPrompt:
    def __init__(self, call: Call) -> None:
        self._call, self._screen, self._workspace = call, call.screen, call.workspace
        self._progress = TurnProgress(call.screen)
        call.workspace.on_progress = self._progress.update

    def ask(self) -> Turn:
        return self.run_turn(partial(self._call.run, stream=True) if self._progress.is_live else self._call.run)

    def run_turn(self, advance: Callable[[], Run]) -> Turn:
        """Advances a turn, and puts to the person whatever it waits for, if someone is there."""
        turn = self._with_progress(advance)
        while turn.status == "awaiting_approval" and self._screen.can_ask:
            VIEW.show_plan(turn, self._screen)
            if not (answer := self._answer_to(turn)):
                break
            self._screen.line()
            turn = self._with_progress(answer)
        return turn

    def chat(self) -> Turn | None:
        """With no terminal, each line of standard input is a request."""
        chat: Chat = self._call.run()
        last = None
        with chat:
            self._warn(chat)
            if self._screen.can_ask:
                self._read_terminal(chat)
            else:
                last = self._read_pipe(chat)
        self._warn(chat)
        return last

    def _read_pipe(self, chat: "Chat") -> Turn:
        turn = None
        for line in filter(str.strip, sys.stdin):
            if line.strip() in _EXIT:
                break
            turn = self.run_turn(partial(chat.ask, line))
            if not self._screen.as_json:
                show_turn(turn, self._screen)
        return turn or chat.ask("")

    def _read_terminal(self, chat: "Chat") -> None:
        if sys.platform != "win32":
            import readline

            readline.parse_and_bind("set enable-bracketed-paste on")  # Several pasted lines are one request.
        self._screen.line(("Rumbo", "bold"), (f" · {chat.models.writer}", "dim"))
        self._screen.line((str(_HELP), "dim"))
        self._catching_errors(chat, partial(self._show_recent_turns, chat))
        while (line := _next_line()) not in _EXIT:
            if line:
                self._catching_errors(chat, partial(self._handle_line, chat, line))
        if chat.latest():
            again = f"rumbo chat --conversation {chat.conversation}"
            self._screen.line((say("To go on another time: ", "Para seguir otro día: ") + again, "dim"))

    def _show_recent_turns(self, chat: "Chat") -> None:
        if not chat.latest():
            return
        for turn in conversations.show_conversation(self._workspace, chat.conversation, limit=_TURNS_RECALLED).turns:
            self._screen.line()
            self._screen.line(("› ", "bold cyan"), turn.topic)
            self._show(partial(lifecycle.show_run, self._workspace, turn.run))

    def _handle_line(self, chat: "Chat", line: str) -> None:
        if line in ("/undo", "/deshacer"):
            self._undo()
        elif line in ("/resume", "/seguir") and (latest := chat.latest()):
            self._show(partial(lifecycle.resume_run, self._workspace, latest.run))
        elif line.startswith("/") and line[1:].isalpha():
            self._screen.line((str(_HELP), "dim"))
        elif turn := self._show(partial(chat.ask, line)):
            self._offer_plans(turn)

    def _show(self, advance: Callable[[], Run]) -> Turn:
        self._screen.has_asked = False
        turn = self.run_turn(advance)
        show_turn(turn, self._screen)
        return turn

    def _offer_plans(self, turn: Turn) -> None:
        call = replace(self._call, workspace=self._workspace.varied(on_progress=self._screen.progress))
        for started in turn.runs:
            self._screen.line()
            show_run(ask_for_approval(lifecycle.show_run(self._workspace, started), call), self._screen)

    def _undo(self) -> None:
        from rumbo.operations.project.changes import undo

        try:
            show_outcome(undo(self._workspace), self._screen)
        except RumboError as error:
            confirm_preview(self._call, error)

    def _catching_errors(self, chat: "Chat", action: Callable[[], None]) -> None:
        """Neither a refusal nor Ctrl-C ends the chat."""
        try:
            action()
        except RumboError as error:
            self._screen.note(error.message, "red")
        except (KeyboardInterrupt, click.Abort):
            self._screen.line()
            if (turn := chat.latest()) and turn.status == "stopped":
                VIEW.show_result(turn, self._screen)
            self._screen.warn(say("Interrupted. /resume goes on.", "Interrumpido. /resume continúa."))

    def _answer_to(self, turn: Turn) -> Callable[[], Run] | None:
        question = Message(
            "Go ahead? [y]es, [n]o, [l]ater, or say what you want",
            "¿Adelante? [s]í, [n]o, [l]uego, o di qué quieres",
        )
        typed = ""
        while not any(map(str.isalnum, typed)):
            typed = self._screen.ask(str(question))
        choice = fold(typed).strip(".!¡")
        if choice in APPROVE:
            return partial(lifecycle.approve_run, self._workspace, turn.run, version=turn.version)
        if choice in (*CANCEL, "n", "no"):
            return partial(lifecycle.cancel_run, self._workspace, turn.run)
        if choice in LATER:
            return None
        return partial(lifecycle.revise_run, self._workspace, turn.run, typed, version=turn.version)

    def _with_progress(self, advance: Callable[[], Run]) -> Turn:
        with self._progress.displayed():
            return cast(Turn, advance())

    def _warn(self, chat: "Chat") -> None:
        for warning in chat.warnings:
            self._screen.warn(warning)


def _next_line() -> str:
    click.echo()
    try:
        return input("\001\033[1;36m\002› \001\033[0m\002").strip()
    except KeyboardInterrupt:  # As in a shell, it only drops the line.
        return ""
    except EOFError:
        click.echo()
        return "/exit"
