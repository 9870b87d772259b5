"""What a user's own workflow is given: a model, a memory of what it has done, and a person to ask."""

from collections.abc import Callable
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, TypedDict, TypeVar, Unpack, overload

import msgspec
from pydantic import BaseModel, create_model

from rumbo.errors import RumboError
from rumbo.messages import Message
from rumbo.models.choice import Role
from rumbo.runs.context import RunContext
from rumbo.runs.record import Json
from rumbo.runs.repository import change_if_running
from rumbo.workflows.patterns.block import on_step, step_name
from rumbo.workflows.patterns.builders import ballots

T = TypeVar("T")

_SYSTEM = "Do what is asked, and reply in JSON."
_STARTED = Message("started", "iniciado")


@dataclass(frozen=True)
class Decision:
    """A person's answer. It is true if they approved; otherwise `feedback` says why not."""

    feedback: str | None = None

    def __bool__(self) -> bool:
        return self.feedback is None


class _AskOptions(TypedDict, total=False):
    system: str
    role: Role
    model: str | None
    max_output_tokens: int


class Flow:
    """A resumed workflow runs again from its start, and these methods give what they gave the first time."""

    def __init__(self, context: RunContext) -> None:
        self._context = context
        self._decisions = context.artifacts("decision", Decision)
        self._unanswered: dict[str, Json] = {}

    @overload
    def ask(self, prompt: str, **options: Unpack[_AskOptions]) -> str: ...
    @overload
    def ask(self, prompt: str, answer: type[T], **options: Unpack[_AskOptions]) -> T: ...
    @overload  # A `Literal` or a union is not a class.
    def ask(self, prompt: str, answer: object, **options: Unpack[_AskOptions]) -> Any: ...
    def ask(
        self,
        prompt: str,
        answer: Any = str,
        *,
        system: str = _SYSTEM,
        role: Role = "writer",
        model: str | None = None,
        max_output_tokens: int = 1500,
    ) -> Any:
        """A model's answer, of any type that pydantic can describe: `str`, `bool`, a `Literal`, a list, a model."""
        if self._context.gateway is None:
            raise RumboError(
                "needs_model",
                "This workflow asks a model, and none is set. Choose one with: rumbo setup",
                "Este flujo consulta a un modelo y no hay ninguno. Elige uno con: rumbo setup",
            )
        if any(number > 1 for number in ballots.get()):
            prompt += f"\n\nThis is independent opinion number {'.'.join(map(str, ballots.get()))}."
        is_object = isinstance(answer, type) and issubclass(answer, BaseModel)
        schema: Any = answer if is_object else create_model("Answer", answer=answer)
        step = step_name.get() or self._context.record.subject
        reply = self._context.gateway.ask(
            role, system, prompt, schema, step=step, max_output_tokens=max_output_tokens, model=model
        )
        return reply if is_object else reply.answer

    def once(self, key: str, action: Callable[[], T]) -> T:
        """Does what must not be repeated or could come out otherwise, such as a payment or a lookup.

        The result comes back as JSON holds it. A crash between the action and its record does repeat it.
        """
        results = self._context.artifacts("once", msgspec.Raw)
        if (kept := results.get(key)) is None:
            self._context.begin(key, key, _STARTED)
            kept = msgspec.Raw(as_json(action()))
            results.put({key: kept})
        result: T = msgspec.json.decode(kept)
        return result

    def approve(self, question: str, details: Any = None) -> Decision:
        """Pauses the run until a person answers this very question, with these very details."""
        asked = {"question": question, "details": msgspec.json.decode(as_json(details))}
        key = sha256(msgspec.json.encode(asked, order="sorted")).hexdigest()
        if (decision := self._decisions.get(key)) is not None:
            return decision
        self._unanswered[key] = asked
        raise RumboError("awaiting_approval", f"Waiting for an answer to: {question}", f"Falta responder a: {question}")


def run_flow(context: RunContext, function: Callable[[Flow, Any], Any]) -> None:
    """Advances the workflow to its next question or its end."""
    record, flow = context.record, Flow(context)
    if record.question and record.answer:
        flow._decisions.put({record.question: Decision(record.answer.feedback)})
    listening = on_step.set(lambda name: context.begin(record.subject, name, _STARTED))
    try:
        result = function(flow, record.request["input"])
    except RumboError as error:
        if error.code != "awaiting_approval":
            raise
    except Exception as error:
        if not flow._unanswered:
            raise _crashed(record.subject, error) from error
    finally:
        on_step.reset(listening)
    # Even if the workflow caught the pause and went on, the question stands.
    for key, asked in flow._unanswered.items():
        changes = {"plan": asked, "version": record.version + 1, "question": key, "answer": None}
        change_if_running(context.db, record.id, status="awaiting_approval", **changes)
        return
    context.artifacts("result", msgspec.Raw).put({"result": msgspec.Raw(as_json(result))})
    change_if_running(context.db, record.id, status="done")


def as_json(value: Any) -> bytes:
    def plain(each: Any) -> Any:
        if isinstance(each, BaseModel):
            return each.model_dump(mode="json")
        raise RumboError(
            "not_json",
            f"A workflow keeps its values as JSON, which cannot hold a {type(each).__name__}. Use plain data.",
            f"Un flujo guarda sus valores como JSON, que no admite un {type(each).__name__}. Usa datos simples.",
        )

    return msgspec.json.encode(value, enc_hook=plain)


def _crashed(name: str, error: Exception) -> RumboError:
    from traceback import extract_tb

    frames = extract_tb(error.__traceback__)
    own = next(each for each in reversed(frames) if each.filename == frames[min(1, len(frames) - 1)].filename)
    what = f"{error!r} ({own.filename}:{own.lineno})"
    return RumboError(
        "workflow_error",
        f"The workflow “{name}” raised {what}. Mend it and resume the run.",
        f"El flujo «{name}» lanzó {what}. Corrígelo y reanuda la ejecución.",
    )
