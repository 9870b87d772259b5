"""OpenAI's own service, through its Responses API, and compatible servers, through chat completions."""

import re
from typing import Any, ClassVar

from rumbo.models.choice import ModelName
from rumbo.models.clients import NO_TOOLS_WORDS, SCHEMA_WORDS, Client, Feature, ModelRequest
from rumbo.models.probes import compatible_window, template_ignores_tools

_CONSTRAINTS = ("minItems", "maxItems", "minimum", "maximum")


class OpenAIClient(Client):
    rejectable: ClassVar[dict[Feature, str]] = {
        "max_tokens": "max_completion_tokens",
        "stream_usage": "stream_options|include_usage",
        "signatures": r"encrypted.content|reasoning.{0,20}item|item.{0,60}reasoning",
        "tools": NO_TOOLS_WORDS,
        "effort": r"effort|reasoning",
        "schema": SCHEMA_WORDS,
        "json_mode": SCHEMA_WORDS,
    }

    def __init__(self, model: ModelName, context_window: int | None) -> None:
        self._vendor = model.provider.is_vendor
        key = model.provider.key or "unused"  # The library insists on one.
        super().__init__(model, context_window, "openai", api_key=key, max_retries=0, use_responses_api=self._vendor)
        if not self._vendor:
            self.window = self.window or compatible_window(model.name)

    def has_tools(self) -> bool:
        return self._vendor or not template_ignores_tools()

    def tool(self, tool: dict[str, Any]) -> dict[str, Any]:
        # The Responses API is strict unless told, and then has the model fill in every optional argument.
        return super().tool(tool | {"strict": False} if self._vendor else tool)

    def options(self, request: ModelRequest) -> dict[str, Any]:
        options: dict[str, Any] = {}
        if form := self._response_format(request):
            options["response_format"] = form
        if self.can_think_little(request) and self.profile.get("structured_output"):
            options["reasoning_effort"] = "low"
        if self._vendor and request.tools and self.thinks:
            options["include"] = ["reasoning.encrypted_content"]
        if self._vendor:
            return options | {"max_tokens": request.allowance, "store": False, "timeout": request.seconds}
        # Many servers ignore the newer name, and OpenAI's models behind a proxy refuse the older.
        newer = bool(self.profile) != ("max_tokens" in request.dropped)
        options["max_completion_tokens" if newer else "max_tokens"] = request.allowance
        # As extra_body, names go unchanged, and a cut-off reply is returned with its usage, not raised.
        usage = {"stream_usage": "stream_usage" not in request.dropped} if request.streams else {}
        return {"extra_body": options, "timeout": request.seconds} | usage

    def _response_format(self, request: ModelRequest) -> dict[str, Any] | None:
        if schema := request.native_schema:
            name = re.sub(r"[^\w-]", "_", schema.get("title", "Reply"), flags=re.ASCII)[:64]
            described = {"name": name, "strict": not request.conversing, "schema": request.shaped(schema, _CONSTRAINTS)}
            return {"type": "json_schema", "json_schema": described}
        return {"type": "json_object"} if request.schema and "json_mode" not in request.dropped else None
