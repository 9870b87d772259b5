"""Asking the assistant for something, once or in a chat."""

from typing import TYPE_CHECKING, Annotated

from rumbo.assistant.turn import Turn
from rumbo.operations.core.declaration import About, Effect, operation
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.runs.parameters import MaxCalls, MaxSeconds, MaxTokens, MaxUsd, Paths, limits_given

if TYPE_CHECKING:
    from rumbo.assistant.session import Chat

InConversation = Annotated[
    str | None,
    About('Go on with this conversation, or "last"', "Sigue esta conversación, o «last»", metavar="ID"),
]
Again = Annotated[bool, About("Go on with your latest conversation", "Sigue tu última conversación", "--continue")]
Yes = Annotated[
    bool,
    About(
        "Do not ask, unless a name is in doubt, a guard is overridden or outside text has been read",
        "No pregunta, salvo si hay un nombre dudoso, se ignora un aviso o se ha leído texto externo",
    ),
]
Docs = Annotated[
    Paths,
    About(
        "A folder or file that it may read (repeatable)", "Carpeta o archivo que puede leer (repetible)", None, "PATH"
    ),
]
Stream = Annotated[
    bool,
    About(
        "Have the answer streamed, as it is at a terminal", "Recibe la respuesta según se escribe, como en un terminal"
    ),
]
Model = Annotated[str | None, About("provider:name", "proveedor:nombre", metavar="MODEL")]


@operation(
    "ask",
    Effect.WRITES,
    "Ask the assistant to look something up or to change it. Its changes are saved together, with one undo.",
    "Pide al asistente que consulte o cambie algo. Sus cambios se guardan juntos y se deshacen de una vez.",
    person_only=True,
)
def ask(
    workspace: Workspace,
    request: Annotated[str, About("What you want, in your own words", "Lo que quieres, con tus palabras")],
    *,
    conversation: InConversation = None,
    again: Again = False,
    yes: Yes = False,
    docs: Docs = (),
    model: Model = None,
    max_calls: MaxCalls = None,
    max_tokens: MaxTokens = None,
    max_usd: MaxUsd = None,
    max_seconds: MaxSeconds = None,
    stream: Stream = False,
) -> Turn:
    from rumbo.assistant.session import Session

    limits = limits_given(max_calls, max_tokens, max_usd, max_seconds)
    session = Session(workspace, conversation or ("last" if again else None), yes, docs, model, limits)
    return session.ask(request, stream=stream or bool(workspace.hand_over))


@operation(
    "chat",
    Effect.WRITES,
    "Talk with the assistant. The conversation is kept, and the limits are for each turn.",
    "Conversa con el asistente. La conversación se guarda y los límites son por turno.",
    person_only=True,
)
def chat(
    workspace: Workspace,
    *,
    conversation: InConversation = None,
    again: Again = False,
    yes: Yes = False,
    docs: Docs = (),
    model: Model = None,
    max_calls: MaxCalls = None,
    max_tokens: MaxTokens = None,
    max_usd: MaxUsd = None,
    max_seconds: MaxSeconds = None,
) -> "Chat":
    """A session to use in a `with` block. Each call of its `ask` is a turn."""
    from rumbo.assistant.session import Chat

    limits = limits_given(max_calls, max_tokens, max_usd, max_seconds)
    return Chat(workspace, conversation or ("last" if again else None), yes, docs, model, limits)
