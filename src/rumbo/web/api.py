"""Every declared operation as a route: `task add` is POST /api/task/add, and a read is a GET too."""

import re
from collections.abc import Callable

from fastapi import APIRouter, Request, Response

from rumbo.errors import RumboError
from rumbo.messages import speaking
from rumbo.operations.core.access import require_allowed, require_role
from rumbo.operations.core.declaration import DECLARED, Effect, Operation
from rumbo.operations.core.signature import Json, checked_arguments, parameters, result_shown
from rumbo.operations.runs.results import runs_of
from rumbo.registry import every_operation
from rumbo.web import files, settings_operations
from rumbo.web.auth import Visit
from rumbo.web.bodies import JsonBody, json_response
from rumbo.web.errors import worded_for_client


def served_operations() -> list[Operation]:
    modules = [each.__name__ for each in (files, settings_operations)]
    own = [each for each in DECLARED.values() if each.function.__module__ in modules]
    return [each for each in every_operation() if each.served] + own


def path_of(operation: Operation) -> str:
    return "/api/" + operation.name.replace(" ", "/")


def is_gettable(operation: Operation) -> bool:
    return operation.effect == Effect.READS and not operation.post_only


def operations_router() -> APIRouter:
    router = APIRouter(include_in_schema=False)
    for operation in served_operations():
        methods = ["GET", "POST"] if is_gettable(operation) else ["POST"]
        router.add_api_route(path_of(operation), _endpoint(operation), methods=methods, name=operation.name)
    return router


def _endpoint(operation: Operation) -> Callable[..., Response]:
    def call(request: Request, visit: Visit, body: JsonBody) -> Response:
        workspace = visit.workspace
        require_role(workspace, operation.role)
        arguments = checked_arguments(operation, _query(operation, request) if request.method == "GET" else body)
        require_allowed(workspace, operation, arguments)
        if operation.effect != Effect.READS:
            workspace = workspace.varied(seen=_seen(operation, request, visit.revision))
        if operation.name == "import":  # Only Python's default is to apply it unseen.
            arguments.setdefault("yes", False)
        if operation.name == "runs approve" and arguments.get("version") is None:
            arguments["version"] = _only_version(runs_of(workspace).find(arguments["run"]).version)
        with speaking(workspace.settings.lang), files.with_uploads(workspace, operation, arguments) as given:
            result = operation.function(workspace, **given)
            answer = worded_for_client(request, result_shown(operation, result))
            if operation.effect == Effect.READS:
                return json_response(answer, headers={"ETag": f'"{visit.revision}"'})
            is_queued = hasattr(result, "run") and getattr(result, "status", None) == "running"
            return json_response(answer, 202 if is_queued else 200)

    return call


def _query(operation: Operation, request: Request) -> Json:
    lists = {each.name for each in parameters(operation) if each.item_members}
    query = request.query_params
    return {name: query.getlist(name) if name in lists else query[name] for name in query}


def _seen(operation: Operation, request: Request, current: int) -> int | None:
    given = request.headers.get("if-match", "").strip()
    if given == "*" or not (given or operation.needs_revision):
        return None
    # A proxy that compresses an answer marks its ETag as weak.
    if (found := re.fullmatch(r'(?:W/)?"?([0-9]{1,15})"?', given)) and int(found[1]) <= current:
        return int(found[1])
    raise RumboError(
        "stale_edit" if given else "precondition_required",
        "Send in If-Match the ETag of your last read, so that nobody's change is overwritten, or * to overwrite.",
        "Envía en If-Match el ETag de tu última lectura, para no pisar cambios ajenos, o * para sobrescribir.",
    )


def _only_version(version: int) -> int:
    """A repeated approval must not approve whatever the run asks next."""
    if version > 1:
        raise RumboError(
            "precondition_required",
            f"This run has asked more than once. Say which you approve with “version”; it is now at {version}.",
            f"Esta ejecución ha preguntado más de una vez. Indica en «version» cuál apruebas; va por la {version}.",
        )
    return 1
