"""The gateway as a LangChain chat model, which is how the assistant converses."""

from collections.abc import Callable, Sequence
from typing import Any

from langchain_core.callbacks import CallbackManagerForLLMRun
from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage, SystemMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.runnables import Runnable
from pydantic import Field, InstanceOf

from rumbo.models.conversation import Conversation, describe_tool
from rumbo.models.prompt import Turn, size_of, storable

_CALL = "ledger_call"


class GatewayChatModel(BaseChatModel):
    """Made by `Gateway.chat_model`. A reply is plain text and whole tool calls; anything else is an error.

    The ids of a message and of its calls are the same when it is replayed, and new otherwise. If there are
    callbacks, text goes to them as it is written; a chunk marked "restart" withdraws the text before it.
    """

    conversation: InstanceOf[Conversation] = Field(exclude=True, repr=False)

    @property
    def _llm_type(self) -> str:
        return "rumbo-gateway"

    def bind_tools(self, tools: Sequence[Any], **_: Any) -> Runnable[LanguageModelInput, AIMessage]:
        """The model always chooses whether to call one."""
        return self.bind(tools=list(map(describe_tool, tools)))

    def room(self, tools: Sequence[Any] = ()) -> int:
        """The estimated tokens that the messages may hold beside these tools, with a margin."""
        return self.conversation.room(list(map(describe_tool, tools)))

    def get_num_tokens_from_messages(self, messages: list[BaseMessage], tools: Sequence[Any] | None = None) -> int:
        return size_of(self._turns(messages, {}))

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: CallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> ChatResult:
        calls = [call for each in messages if (call := each.response_metadata.get(_CALL))]
        turns = self._turns(messages, self.conversation.ledger.signed(calls))
        show = _showing(run_manager) if run_manager and run_manager.handlers else None
        reply = self.conversation.reply(turns, kwargs.get("tools", []), on_text=show)
        if show:
            show(reply.text)
        about = {_CALL: reply.ledger_call, "model_name": reply.model}
        message = AIMessage(reply.text, tool_calls=reply.calls, id=reply.id, response_metadata=about)
        return ChatResult(generations=[ChatGeneration(message=message)])

    def _turns(self, messages: list[BaseMessage], signed: dict[int, str]) -> list[Turn]:
        turns: list[Turn] = []
        names: dict[str | None, str] = {}
        for message in messages:
            # Only Anthropic's newest models, and few chat templates, take a system message further down.
            opening = isinstance(message, SystemMessage) and all(turn["role"] == "system" for turn in turns)
            turn: Turn = {"role": "system" if opening else "user", "content": storable(message.text)}
            if isinstance(message, ToolMessage):
                call = message.tool_call_id
                name, failed = names.get(call, message.name), message.status == "error"
                turn |= {"role": "tool", "tool_call_id": call, "name": name, "failed": failed}
            elif isinstance(message, AIMessage):
                turn["role"] = "assistant"
                if calls := message.tool_calls:
                    turn["tool_calls"] = [{"id": c["id"], "name": c["name"], "args": c["args"]} for c in calls]
                    names |= {each["id"]: each["name"] for each in calls}
                    if original := signed.get(message.response_metadata.get(_CALL, 0)):
                        turn["signed"] = original
                elif not turn["content"]:
                    continue
            turns.append(turn)
        return turns


def _showing(run_manager: CallbackManagerForLLMRun) -> Callable[[str], None]:
    """Turns each state of the text into a chunk for the callbacks."""
    shown = ""

    def show(text: str) -> None:
        nonlocal shown
        if text == shown:
            return
        about = {} if text.startswith(shown) else {"restart": True}
        new, shown = text.removeprefix(shown), text
        chunk = AIMessageChunk(content=new, id=f"stream-{run_manager.run_id}", response_metadata=about)
        run_manager.on_llm_new_token(new, chunk=ChatGenerationChunk(message=chunk))

    return show
