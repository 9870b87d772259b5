import shutil
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rumbo import Rumbo
from rumbo.operations.documents import uploads
from rumbo.operations.documents.uploads import (
    drop_upload,
    is_upload,
    own_uploads,
    store_upload,
    uploaded_files,
    uploaded_names,
)
from rumbo.operations.runs.overview import earlier_documents
from tests.project.fixtures import refusal
from tests.runs.conftest import harbour


def test_a_report_names_uploads_by_their_own_names_and_never_by_a_servers_path(database, home, tmp_path):
    app = Rumbo()
    broken = store_upload(app, [("planos/muelle.pdf", b"%PDF-1.7 cut"), ("photo.xyz", b"\0\1")])
    run = app.research("Dredging the harbour", docs=[harbour(app), broken], approve=True)

    assert "dredging.md" in {source.source for source in run.report.sources}
    assert {each.source for each in run.report.unreadable} == {"planos/muelle.pdf", "photo.xyz"}
    assert str(tmp_path) not in repr(run) + repr(app.trace_run(run.run))
    shutil.rmtree(home / "uploads")
    assert app.refresh_run(run.run).report.sections == run.report.sections


def test_files_that_share_a_name_are_all_kept(app):
    first = store_upload(app, [("notes.md", b"The tide is high."), ("NOTES.md", b"The tide is low.")])
    second = store_upload(app, [("notes.md", b"The tide turns."), ("notes.md/inner.md", b"The tide ebbs.")])
    found = app.find("tide", docs=[first, second], limit=10)
    assert len({passage.source.casefold() for passage in found}) == 4


parts = st.sampled_from(["..", ".", "/", "\\", "C:", "a", "ñ" * 300, ".md", " ", "\0", "\udcff", "nul", "~"])


@given(st.lists(st.lists(parts | st.text(max_size=3), max_size=8).map("".join), min_size=1, max_size=4))
def test_any_name_gives_a_file_inside_the_uploads_own_folder(app, home, names):
    reference = store_upload(app, [(name, bytes([number])) for number, name in enumerate(names)])
    paths = uploaded_files(app, reference)
    assert sorted(path.read_bytes()[0] for path in paths) == list(range(len(names)))
    assert len({path.resolve().relative_to(home / "uploads").parts[0] for path in paths}) == 1
    assert len(uploaded_names(app, reference)) == len(names)


@pytest.mark.parametrize("text", ["upload:", "upload:../x", f"upload:{'a' * 32}/..", f"upload:{'a' * 32}\n", "/etc"])
def test_only_a_whole_reference_is_an_upload(text):
    assert not is_upload(text)


def test_uploads_that_are_missing_empty_or_too_large_are_refused(app, monkeypatch):
    refusal("docs_not_found", app.find, "tide", docs=f"upload:{'a' * 32}")
    refusal("empty_upload", store_upload, app, [])
    monkeypatch.setattr(uploads, "MOST_BYTES", 5)
    refusal("upload_too_large", store_upload, app, [("a.md", b"123"), ("b.md", b"456")])


def test_each_person_has_so_much_room_and_the_same_files_take_it_once(database, monkeypatch):
    ana, luis = (Rumbo().with_settings(me=name) for name in ("Ana", "Luis"))
    monkeypatch.setattr(uploads, "MOST_BYTES_KEPT", 100_000)
    plans, photo = [("plans.md", b"a" * 60_000)], [("photo.png", b"b" * 60_000)]
    first = store_upload(ana, plans)

    assert store_upload(ana, plans) == first != store_upload(luis, plans)
    refusal("uploads_full", store_upload, ana, photo)
    refusal("uploads_full", store_upload, ana, [(f"{number}.md", b"") for number in range(20)])
    refusal("unknown_upload", drop_upload, luis, first)
    assert drop_upload(ana, first).size == 60_000
    store_upload(ana, photo)
    assert [each.names for each in own_uploads(ana)] == [["photo.png"]]


def test_an_upload_can_be_removed_once_its_run_has_ended_and_the_report_stays(app, home):
    reference = harbour(app)
    run = app.research("Dredging the harbour", docs=reference).run
    refusal("upload_in_use", drop_upload, app, reference)
    report = app.approve_run(run).report

    assert [each.reference for each in earlier_documents(app, 5)] == [reference]

    drop_upload(app, reference)

    assert earlier_documents(app, 5) == []
    assert not list((home / "uploads").rglob("*.md"))
    assert app.show_run(run).report == report
    refusal("docs_not_found", app.find, "dredging", docs=reference)
    assert harbour(app) == reference
    assert app.refresh_run(run).report.sections == report.sections


def test_old_uploads_go_unless_a_run_was_given_them(database, monkeypatch):
    app = Rumbo()
    used, _ = harbour(app), store_upload(app, [("draft.md", b"Never used.")])
    app.research("Dredging the harbour", docs=used)
    monkeypatch.setattr(uploads, "UNUSED_FOR", timedelta(0))

    newest = store_upload(app, [("new.md", b"Just in.")])

    assert [each.upload for each in own_uploads(app)] == [newest, used]
