"""A stand-in for Docker. It builds nothing: a container is a process with its own home folder and variables."""

import json
import os
import shlex
import subprocess
from argparse import ArgumentParser
from pathlib import Path
from tempfile import mkdtemp

from packaging.specifiers import SpecifierSet

from tests.docs.installing import project_named
from tests.docs.servers import ON_LOOPBACK


class Docker:
    """`said` has what each container printed, or the first line of one that goes on, under its command's name."""

    def __init__(self, stack, variables):
        self._stack, self._variables = stack, variables
        self._entry_points, self.said = {}, {}

    def __call__(self, action, *arguments):
        {"build": self._build, "run": self._run}[action](arguments)

    def _build(self, arguments):
        option, image, context = arguments
        assert option == "--tag"
        steps = dict(line.split(" ", 1) for line in Path(context, "Dockerfile").read_text().splitlines())
        source, target = steps["COPY"].split()
        install = shlex.split(steps["RUN"].partition("&&")[0].replace(target, str(Path(context, source))))
        _, project = project_named(install[-1])
        assert Path(install[install.index("--constraint") + 1]).is_file()
        assert steps["FROM"].removeprefix("python:").removesuffix("-slim") in SpecifierSet(project["requires-python"])
        self._entry_points[image] = json.loads(steps["ENTRYPOINT"])
        assert self._entry_points[image][0] in project["scripts"]

    def _run(self, arguments):
        parser = ArgumentParser()
        for option in ("--restart", "--env-file", "--publish", "image"):
            parser.add_argument(option)
        for flag in ("--detach", "--rm"):
            parser.add_argument(flag, action="store_true")
        parser.add_argument("command", nargs="...")
        given = parser.parse_args(arguments)
        name = given.command[0]
        variables = dict(line.split("=", 1) for line in Path(given.env_file).read_text().splitlines())
        variables |= self._variables | {"PATH": os.environ["PATH"], "RUMBO_HOME": os.fspath(Path(mkdtemp(dir=".")))}
        command = [*self._entry_points[given.image], *given.command, *(("--json", *ON_LOOPBACK) * (name == "serve"))]
        process = subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        self._stack.enter_context(process)
        if given.detach:
            self._stack.callback(process.terminate)
            self.said[name] = process.stdout.readline()
        else:
            self.said[name] = process.stdout.read()
            assert process.wait() == 0, self.said[name]
