"""Paths as people type them."""

import os
from pathlib import Path


def typed_path(given: str | Path) -> Path:
    """Absolute, with ~ as the home folder. "~notes.md" is a file's name, on which Path.expanduser would raise."""
    return Path(os.path.expanduser(given)).absolute()  # noqa: PTH111
