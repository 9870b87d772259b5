import signal
import subprocess
import sys

import pytest

from rumbo import Rumbo
from tests.project.fixtures import refusal

KILLED_WHILE_PACKING = """
import os, signal, sys
from rumbo import Rumbo
os.fsync = lambda file: os.kill(os.getpid(), signal.SIGKILL)
Rumbo().back_up(sys.argv[1])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the next backup removes what is left")
def test_a_killed_backup_leaves_no_copy_of_the_database(app, home, tmp_path):
    app.add_task("Dredge")
    (out := tmp_path / "out").mkdir()
    killed = subprocess.run([sys.executable, "-c", KILLED_WHILE_PACKING, out / "b.zip"], check=False)
    assert killed.returncode == -signal.SIGKILL
    left = [file for folder in (out, home / "backups") for file in folder.rglob("*") if file.is_file()]
    assert [file for file in left if file.stat().st_size] == []
    app.back_up(out / "b.zip")
    assert list((home / "backups").iterdir()) == []


def test_an_emptied_database_is_reported_and_a_backup_brings_it_back(app, home, tmp_path):
    app.add_task("Dredge")
    app.back_up(tmp_path / "b.zip")
    app.close()
    (home / "rumbo.db").write_bytes(b"")
    assert "emptied" in refusal("database_damaged", Rumbo().list_tasks).message
    Rumbo().restore(tmp_path / "b.zip", yes=True)
    assert [task.title for task in Rumbo().list_tasks()] == ["Dredge"]
