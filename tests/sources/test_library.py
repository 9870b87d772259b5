import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from email.message import EmailMessage
from pathlib import Path

import pytest

from rumbo import RumboError
from rumbo.sources import library
from rumbo.sources.index import cache, ingest
from rumbo.sources.library import Library
from tests.standins.folders import found, write_folder

posix_only = pytest.mark.skipif(sys.platform != "linux", reason="needs POSIX links, names and signals")

FILES = {
    "vans.md": "# Vans\n\nThe vans are charged at night.\n\n## Range\n\nThey go 180 km.\n\n## Cost\n\nEach costs less.",
    "ovens.txt": "The ovens burn gas and are cleaned on Sundays.",
    "es/harina.txt": "La harina llega los martes desde el molino.",
}


@pytest.fixture
def docs(tmp_path):
    return write_folder(tmp_path / "docs", FILES)


@pytest.fixture
def reopen(app):
    """Opens paths as a new process would. The library's `read` says how many files it had to read."""

    def opened(*paths):
        library._recent.clear()
        events = []
        shelf = Library.open(app.settings, paths, events.append)
        shelf.read = max((event.total for event in events), default=0)
        return shelf

    return opened


def script(tmp_path, docs, body):
    """A user's script, with no `__main__` guard."""
    opening = "from rumbo import Rumbo\nfrom rumbo.sources.library import Library\nimport os\n"
    (tmp_path / "script.py").write_text(f"{opening}settings, docs = Rumbo().settings, [{str(docs)!r}]\n{body}")
    return [sys.executable, tmp_path / "script.py"]


def test_a_library_describes_its_documents(reopen, docs):
    shelf = reopen(docs)
    assert (shelf.documents, shelf.languages, shelf.unreadable) == (3, {"en": 4, "es": 1}, [])
    assert "Vans" in [each.title for each in shelf.contents()]
    assert [each.position for each in shelf.sample(4)] == [0, 0, 0, 1]
    assert shelf.search("ovens", 1)[0].passage.source == str(docs / "ovens.txt")


def test_a_document_gives_its_passages_as_they_are_now(reopen, docs):
    source = reopen(docs).search("range", 1)[0].passage.source
    write_folder(docs, {"vans.md": "# Vans\n\nSold.\n\n## Range\n\nUnknown."})
    assert sorted(each.text for each in reopen(docs).passages_of(source)) == ["Sold.", "Unknown."]
    assert reopen(docs).passages_of(str(docs / "absent.md")) == []


def test_a_damaged_attachment_is_named_and_the_rest_of_its_mail_is_used(reopen, docs):
    mail = EmailMessage()
    mail["Subject"], mail["From"] = "Quote", "sales@example.org"
    mail.set_content("The lighthouse lamp costs 900 euros.")
    mail.add_attachment(b"%PDF-1.7 and no more", "application", "pdf", filename="terms.pdf")
    (docs / "quote.eml").write_bytes(bytes(mail))

    shelf = reopen(docs)

    assert "900 euros" in shelf.search("lighthouse", 1)[0].passage.text
    assert "terms.pdf" in shelf.unreadable[0].reason.en


def test_only_new_and_changed_files_are_read_again(reopen, docs):
    assert [reopen(docs).read, reopen(docs).read] == [3, 0]
    write_folder(docs, {"ovens.txt": "The ovens are electric now.", "new.txt": "Yeast is kept cold."})
    shelf = reopen(docs)
    assert (shelf.read, found(shelf, "gas"), found(shelf, "electric")) == (2, [], ["ovens.txt"])


@posix_only
def test_a_change_is_seen_even_with_the_same_size_and_date(app, docs):
    before = (docs / "ovens.txt").stat()
    for fuel in ("oil", "oak", "ash"):
        write_folder(docs, {"ovens.txt": FILES["ovens.txt"].replace("gas", fuel)})
        os.utime(docs / "ovens.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
        assert found(Library.open(app.settings, [docs]), fuel) == ["ovens.txt"]


def test_a_deleted_file_leaves_no_trace_in_results_or_scores(reopen, docs, home):
    write_folder(docs, {"gone.txt": "Vans, vans and a zeppelin are charged."})
    reopen(docs)
    (docs / "gone.txt").unlink()
    updated = reopen(docs)
    assert (updated.rarity("zeppelin"), found(updated, "zeppelin")) == (0, [])
    hits = updated.search("When are vans charged?", 5)
    shutil.rmtree(home / "index")
    assert reopen(docs).search("When are vans charged?", 5) == hits


def test_another_folder_changes_neither_results_nor_scores(reopen, docs, tmp_path):
    alone = reopen(docs).search("secret vans", 5)
    other = write_folder(tmp_path / "docs-private", {"a.txt": "The secret vans."})
    assert found(reopen(docs, other), "secret") == ["a.txt"]
    assert reopen(docs).search("secret vans", 5) == alone


def test_overlapping_paths_count_each_file_once(reopen, docs):
    assert reopen(docs, docs / "es", docs / "es" / ".." / "ovens.txt").documents == 3


@posix_only
def test_hidden_files_links_and_pipes_are_skipped(reopen, docs, tmp_path):
    outside = write_folder(tmp_path / "outside", {"a.txt": "secret"})
    write_folder(docs, {".b.txt": "secret", ".git/c.txt": "secret", "~$d.docx": "secret"})
    (docs / "file.txt").symlink_to(outside / "a.txt")
    (docs / "folder").symlink_to(outside)
    (docs / "loop").symlink_to(docs)
    os.mkfifo(docs / "pipe.txt")
    shelf = reopen(docs)
    assert (shelf.documents, shelf.unreadable, found(shelf, "secret")) == (3, [], [])
    assert found(reopen(docs / "file.txt", docs / ".b.txt"), "secret") == [".b.txt", "file.txt"]


@posix_only
def test_a_file_whose_name_is_not_utf8_is_read(reopen, docs):
    write_folder(docs, {os.fsdecode(b"a\xf1o.txt"): "Yeast is kept cold.", os.fsdecode(b"ni\xf1o.doc"): "x"})
    shelf = reopen(docs)
    assert (found(shelf, "yeast"), len(shelf.unreadable)) == (["a\\xf1o.txt"], 1)
    assert reopen(docs).read == 0


def test_unreadable_documents_are_named_every_time_and_a_page_s_pictures_never(reopen, docs):
    write_folder(docs, {"old.doc": "x", "bad.pdf": "x", "talk.pages/Index.zip": "x", "_static/logo.png": "x"})
    for shelf in (reopen(docs), reopen(docs)):
        assert [Path(each.source).name for each in shelf.unreadable] == ["bad.pdf", "old.doc", "talk.pages"]
        assert shelf.documents == 3


@pytest.mark.parametrize("path", ["nowhere", "", "~nobody-at-all/x", "nul\0"])
def test_a_missing_path_is_refused(reopen, path):
    with pytest.raises(RumboError) as refusal:
        reopen(path)
    assert refusal.value.code == "docs_not_found"


@pytest.mark.parametrize("damaged", ["manifest", "meta.json", ".managed.json", "*.store", "*.idx", "*.term"])
@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_bytes(b"\xc1rubbish")])
def test_a_damaged_index_is_rebuilt(reopen, docs, home, damaged, damage):
    reopen(docs)
    library._recent.clear()
    damage(next((home / "index").rglob(damaged)))
    assert found(reopen(docs), "ovens") == ["ovens.txt"]


def test_new_readers_read_everything_again(reopen, docs, monkeypatch):
    reopen(docs)
    monkeypatch.setattr(cache, "_version", lambda: "next")
    assert reopen(docs).read == 3


def test_the_index_of_a_deleted_folder_is_deleted_too(reopen, docs, home, tmp_path):
    reopen(docs)
    shutil.rmtree(docs)
    reopen(write_folder(tmp_path / "other", {"a.txt": "Yeast."}))
    assert len(list((home / "index").glob("*/manifest"))) == 1


@posix_only
def test_indexing_killed_half_way_goes_on_from_its_last_save(reopen, docs, tmp_path):
    body = (
        "from rumbo.sources.index import cache\ncache._SECONDS_BETWEEN_SAVES = 0\n"
        "Library.open(settings, docs, lambda now: now.done == 3 and os.kill(os.getpid(), 9))"
    )
    assert subprocess.run(script(tmp_path, docs, body), check=False).returncode == -signal.SIGKILL
    shelf = reopen(docs)
    assert (shelf.read, shelf.languages) == (1, {"en": 4, "es": 1})


def test_scripts_and_threads_can_index_one_large_folder_at_once(app, docs, tmp_path):
    write_folder(docs, {f"many/{number}.txt": f"Order {number} was baked." for number in range(600)})
    command = script(tmp_path, docs, "print(sum(Library.open(settings, docs).languages.values()))")
    with ThreadPoolExecutor() as threads:
        printed = threads.map(lambda _: int(subprocess.check_output(command)), range(2))
        opened = threads.map(lambda _: sum(Library.open(app.settings, [docs]).languages.values()), range(2))
        assert [*printed, *opened] == [605] * 4


@pytest.mark.parametrize(("fault", "reason"), [("os.abort()", "crash"), ("time.sleep(60)", "too long")])
def test_a_reader_that_crashes_or_hangs_costs_only_its_file(reopen, docs, tmp_path, monkeypatch, fault, reason):
    faulty = f"import os, time\nfrom rumbo.sources import readers\nreaders.read_file = lambda *_: {fault}"
    monkeypatch.syspath_prepend(write_folder(tmp_path / "site", {"sitecustomize.py": faulty}))
    monkeypatch.setattr(ingest, "SECONDS_PER_FILE", 0.5 if "sleep" in fault else 60)
    shelf = reopen(write_folder(docs, {"cursed.pdf": "x"}))
    assert [reason in each.reason.en for each in shelf.unreadable] == [True]
    assert shelf.documents == 3


def test_advice_is_given_only_when_the_question_is_in_the_other_language(reopen, docs):
    spanish = reopen(docs / "es")
    assert "RUMBO_EMBEDDINGS" in spanish.language_advice("When does the flour arrive?").en
    assert spanish.language_advice("¿Cuándo llega la harina?") is None
    assert spanish.language_advice("harina") is None
    assert reopen(docs / "es", docs / "ovens.txt").language_advice("¿Cuándo llega la harina?") is None
