"""Anthropic's Messages API."""

import re
from typing import Any

from anthropic import transform_schema
from langchain_core.messages import BaseMessage, SystemMessage

from rumbo.models.choice import ModelName
from rumbo.models.clients import Client, ModelRequest
from rumbo.models.schemas import restricted

_THINKS_ONLY_IF_ASKED = re.compile(r"claude-(3|[a-z]+-4)\b")
_CACHED = {"cache_control": {"type": "ephemeral"}}


class AnthropicClient(Client):
    def __init__(self, model: ModelName, context_window: int | None) -> None:
        super().__init__(model, context_window, "anthropic", api_key=model.provider.key, max_retries=0)
        self.thinks = not _THINKS_ONLY_IF_ASKED.match(model.name)

    def options(self, request: ModelRequest) -> dict[str, Any]:
        output: dict[str, Any] = {}
        # The profile denies structured output to some models that have it, so a refusal decides instead.
        if (schema := request.native_schema) and not request.conversing:
            output["format"] = {
                "type": "json_schema",
                "schema": transform_schema(restricted(schema, ["minItems"])),
            }
        if self.can_think_little(request):
            output["effort"] = "low"
        options = {"max_tokens": request.allowance, "timeout": request.seconds, "output_config": output or None}
        return options | (_CACHED if _worth_caching(request) else {})

    def history(self, request: ModelRequest) -> list[BaseMessage]:
        """A second mark, after the tools and the system prompt, serves other conversations too."""
        first, *rest = super().history(request)
        if isinstance(first, SystemMessage) and _worth_caching(request):
            first = SystemMessage([{"type": "text", "text": first.text} | _CACHED])
        return [first, *rest]

    def tool(self, tool: dict[str, Any]) -> dict[str, Any]:
        return {"name": tool["name"], "description": tool["description"], "input_schema": tool["parameters"]}


def _worth_caching(request: ModelRequest) -> bool:
    """Writing to the cache costs extra, and only a prompt with tools is likely to be sent again."""
    return bool(request.tools) and "caching" not in request.dropped
