"""Rumbo: from a question to an approved plan, a report with proof, and tasks that stay true."""

from typing import TYPE_CHECKING

from rumbo.errors import RumboError

if TYPE_CHECKING:
    from rumbo.app import Rumbo
    from rumbo.operations.runs.batch import BatchRun

__all__ = ["BatchRun", "Rumbo", "RumboError"]


def __getattr__(name: str) -> object:
    # The API imports every operation; a command should load only its own.
    if name == "Rumbo":
        from rumbo.app import Rumbo

        return Rumbo
    if name == "BatchRun":
        from rumbo.operations.runs.batch import BatchRun

        return BatchRun
    raise AttributeError(name)
