"""Google's Gemini API."""

from typing import Any, ClassVar

from rumbo.models.choice import ModelName
from rumbo.models.clients import NO_TOOLS_WORDS, SCHEMA_WORDS, Client, Feature, ModelRequest

# maxItems is documented, but over nested lists and enums it is rejected as having "too many states".
_CONSTRAINTS = ("minItems",)
_THINKING_BUDGET = 1024
# The library passes the time-out on to the server, which rejects a shorter one.
_SHORTEST_DEADLINE = 10


class GoogleClient(Client):
    # Some models give no more reason than "Request contains an invalid argument".
    rejectable: ClassVar[dict[Feature, str]] = {
        "signatures": "signature",
        "tools": NO_TOOLS_WORDS,
        "schema": f"{SCHEMA_WORDS}|an invalid argument",
        "effort": "think|an invalid argument",
    }

    def __init__(self, model: ModelName, context_window: int | None) -> None:
        super().__init__(
            model,
            context_window,
            "google_genai",
            api_key=model.provider.key,
            max_retries=1,  # Counts attempts.
            vertexai=False,
            use_interactions_api=False,
        )
        self.thinks = self.profile.get("reasoning_output") is not False
        self._takes_budget = "gemini-2.5" in model.name

    def options(self, request: ModelRequest) -> dict[str, Any]:
        options: dict[str, Any] = {
            "max_output_tokens": request.allowance,
            "timeout": max(request.seconds, _SHORTEST_DEADLINE),
            "automatic_function_calling": {"disable": True},
        }
        if schema := request.native_schema:
            options["response_mime_type"] = "application/json"
            options["response_json_schema"] = request.shaped(schema, _CONSTRAINTS)
        if self.thinks and "effort" not in request.dropped:
            options |= {"thinking_budget": _THINKING_BUDGET} if self._takes_budget else {"thinking_level": "low"}
        return options
