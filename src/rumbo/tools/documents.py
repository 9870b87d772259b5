"""The user's documents as a model is shown them: in pieces that fit, and with word of those that were not read."""

from typing import Any

from rumbo.operations.core.declaration import Operation
from rumbo.operations.core.signature import Json
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.find import WARNING
from rumbo.progress import Progress
from rumbo.tools.shortening import PAGE, clipped, shortened
from rumbo.tools.tool import Call

ON_DOCUMENTS = ("find", "documents", "read")

_DOCUMENTS_A_PAGE = 50


def shown_to_a_model(operation: Operation, workspace: Workspace, call: Call, limit: Json) -> Json:
    warnings: list[str] = []

    def listen(progress: Progress) -> None:
        if progress.strand.startswith(WARNING):
            warnings.append(clipped(str(progress.stage)))
        workspace.on_progress(progress)

    first_part = {"part": 1} if operation.name == "read" else {}
    result = operation.function(
        workspace.varied(for_model=True, on_progress=listen), **first_part | call.arguments, **limit
    )
    if operation.name == "read":
        data = _reading(result)
    else:
        data = shortened(
            result, operation.key, call.page, size=_DOCUMENTS_A_PAGE if operation.name == "documents" else PAGE
        )
    more = [f"… (+{len(warnings) - PAGE})"] if warnings[PAGE:] else []
    return data | ({"warnings": warnings[:PAGE] + more} if warnings and call.page == 1 else {})


def _reading(reading: Any) -> Json:
    about = {
        name: value for name in ("source", "title", "date", "status", "pages") if (value := getattr(reading, name))
    }
    if not reading.part:
        lines = (f"{'#' * each.level} {each.title}{each.place}" for each in reading.outline)
        return about | {"outline": "\n".join(lines)}
    return about | {"text": reading.text} | ({"next_part": reading.part + 1} if reading.part < reading.parts else {})
