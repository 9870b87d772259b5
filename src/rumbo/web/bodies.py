"""JSON request and response bodies, with limits on what is read."""

from typing import Annotated, Any

import msgspec
from fastapi import Depends, Request, Response

from rumbo.errors import RumboError, cause_of

LARGEST_UPLOAD = 100 * 2**20

DEEPEST = 32


def json_response(value: Any, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(msgspec.json.encode(value, enc_hook=str), status, headers, "application/json")


async def _json_body(request: Request) -> Any:
    body = await request.body()
    if body and request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise RumboError(
            "bad_media_type",
            "Send the arguments as JSON, with “Content-Type: application/json”.",
            "Envía los argumentos en JSON, con «Content-Type: application/json».",
        )
    try:
        value = msgspec.json.decode(body or b"{}")
    except RecursionError:
        raise _too_deep() from None
    except (msgspec.DecodeError, UnicodeError) as error:
        cause = cause_of(error)
        raise RumboError(
            "bad_json", f"The request is not valid JSON: {cause.en}.", f"La petición no es JSON válido: {cause.es}."
        ) from None
    level = [value]
    for _ in range(DEEPEST + 1):
        nested = (each for each in level if isinstance(each, dict | list))
        level = [inner for each in nested for inner in (each.values() if isinstance(each, dict) else each)]
    if level:
        raise _too_deep()
    return value


def _too_deep() -> RumboError:
    return RumboError(
        "bad_json",
        f"The request is nested more than {DEEPEST} levels deep.",
        f"La petición tiene más de {DEEPEST} niveles de anidamiento.",
    )


JsonBody = Annotated[Any, Depends(_json_body)]
