"""A server follows config.toml, whether the settings page, a terminal or an editor changed it."""

import logging
from collections.abc import Callable
from dataclasses import asdict, replace
from threading import Lock

from rumbo.errors import RumboError
from rumbo.operations.core.workspace import Workspace
from rumbo.settings import load_settings


def following_config(workspace: Workspace) -> Callable[[], Workspace]:
    """Gives the workspace, its settings updated in place. The database stays the one that it opened."""
    home, lock = workspace.settings.home, Lock()

    def stamp() -> object:
        status = workspace.settings.config_file.stat() if workspace.settings.config_file.exists() else None
        return status and (status.st_ino, status.st_mtime_ns, status.st_size)

    read_at, loaded = stamp(), asdict(load_settings(home=home))

    def current() -> Workspace:
        nonlocal read_at, loaded
        with lock:
            if (now := stamp()) != read_at:
                read_at = now
                try:
                    before, loaded = loaded, asdict(load_settings(home=home))
                except RumboError as error:
                    logging.getLogger("rumbo.web").warning("%s", error)
                    return workspace
                changed = {name: value for name, value in loaded.items() if value != before[name]}
                changed.pop("database_url", None)
                workspace.settings = replace(workspace.settings, **changed)
        return workspace

    return current
