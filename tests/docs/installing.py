"""Stand-ins for the commands that would make an environment: Rumbo is installed already. They check their arguments."""

import re
import tomllib
from pathlib import Path


def make_environment(*arguments):
    assert arguments[:2] == ("-m", "venv")
    (Path(arguments[2]) / "bin").mkdir(parents=True, exist_ok=True)
    (Path(arguments[2]) / "bin" / "activate").touch()


def activate(script):
    assert Path(script).is_file()


def this_suite(*arguments):
    assert arguments == ("-n", "auto")


def project_named(requirement):
    """The folder and the metadata of "FOLDER[EXTRAS]", whose extras must exist."""
    folder, extras = re.fullmatch(r"(.+?)(?:\[(.+)\])?", requirement).groups()
    project = tomllib.loads((Path(folder) / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert not extras or set(extras.split(",")) <= project["optional-dependencies"].keys()
    return Path(folder), project


def pip(monkeypatch, *arguments):
    """A package with entry points becomes importable, and they are registered."""
    assert arguments[:-1] in (("install",), ("install", "-e"))
    folder, project = project_named(arguments[-1])
    if groups := project.get("entry-points"):
        record = folder / f"{project['name'].replace('-', '_')}-{project['version']}.dist-info"
        record.mkdir()
        (record / "METADATA").write_text(f"Name: {project['name']}\nVersion: {project['version']}\n")
        lines = [line for group, named in groups.items() for line in (f"[{group}]", *map("=".join, named.items()))]
        (record / "entry_points.txt").write_text("\n".join(lines))
        monkeypatch.syspath_prepend(folder.absolute())
