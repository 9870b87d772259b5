import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import msgspec
import pytest

from rumbo import RumboError
from rumbo.report.export import check_destination, write_report
from rumbo.report.markdown import render_markdown
from rumbo.report.structure import Report
from tests.report.reading import written
from tests.report.samples import brief, full_report


def test_json_decodes_to_the_same_report(tmp_path):
    path = written(full_report("es"), tmp_path, ".json")
    assert msgspec.json.decode(path.read_bytes(), type=Report) == full_report("es")


def test_json_replaces_only_what_utf8_cannot_hold(tmp_path):
    path = written(replace(brief(), title="a\udc80\n\x00b"), tmp_path, ".json")
    assert msgspec.json.decode(path.read_bytes())["title"] == "a\ufffd\n\x00b"


def test_checking_a_destination_leaves_the_folder_as_it_was(tmp_path):
    (tmp_path / "old.md").write_text("kept")
    assert check_destination(str(tmp_path / "New.PDF")) == tmp_path / "New.PDF"
    check_destination(tmp_path / "old.md")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"old.md": "kept"}


@pytest.mark.parametrize(
    ("name", "code", "cause"),
    [
        ("report.txt", "unknown_format", ".docx"),
        ("report", "unknown_format", ".docx"),
        ("folder.md", "bad_destination", "is a folder"),
        ("missing/report.md", "unwritable", "does not exist"),
        ("file/report.md", "unwritable", "does not exist"),
        ("x" * 300 + ".md", "unwritable", "too long"),
    ],
)
def test_a_bad_destination_is_refused_with_its_cause(tmp_path, name, code, cause):
    (tmp_path / "folder.md").mkdir()
    (tmp_path / "file").touch()
    with pytest.raises(RumboError, match=cause) as refusal:
        check_destination(tmp_path / name)
    assert refusal.value.code == code


def test_a_read_only_folder_is_refused(tmp_path):
    (folder := tmp_path / "locked").mkdir(mode=0o500)
    if os.access(folder, os.W_OK):
        pytest.skip("this user may write anywhere")
    with pytest.raises(RumboError, match="permission"):
        check_destination(folder / "report.md")


def test_a_full_disk_leaves_the_earlier_file_whole(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    (path := tmp_path / "report.md").write_text("earlier")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(RumboError, match="No space left"):
        write_report(brief(), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_replacing_a_file_keeps_its_permissions_and_the_link_to_it(tmp_path):
    (private := tmp_path / "private.md").touch(mode=0o600)
    (link := tmp_path / "link.md").symlink_to(private)
    write_report(brief(), link)
    assert link.is_symlink()
    assert private.read_text(encoding="utf-8").startswith("# Should")
    assert private.stat().st_mode & 0o777 == 0o600


def test_checking_a_destination_loads_no_renderer():
    code = "import sys, rumbo.report.export; print({'typst', 'docx', 'jinja2', 'babel'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("suffix", [".md", ".html", ".docx", ".xlsx"])
def test_a_json_export_of_the_released_version_loads_and_renders(tmp_path, suffix):
    stored = (Path(__file__).parents[1] / "store" / "released" / "report.json").read_bytes()
    report = msgspec.json.decode(stored, type=Report)
    write_report(report, tmp_path / f"old{suffix}")
    assert (tmp_path / f"old{suffix}").stat().st_size
    text = render_markdown(report)
    old = msgspec.json.decode(stored)
    assert all(section["title"] in text for section in old["sections"])
    assert len(report.sources) == len(old["sources"])
    assert list(report.citations())
