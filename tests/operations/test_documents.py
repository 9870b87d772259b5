import pytest

from rumbo.sources.library import Library
from tests.standins.folders import write_folder

LEASE = """# Lease of the depot

Date: 4 March 2026

Status: Draft

## Rent

| Year | Rent (EUR) |
|---|---|
| First | 950 |
| Second | 980 |

## Repairs

The landlord repairs the roof.
"""


@pytest.fixture
def docs(tmp_path):
    return write_folder(tmp_path / "docs", {"lease.md": LEASE, "old/notes.txt": "Call Ana.", "plan.pages": "x"})


def test_a_folder_is_listed_and_what_cannot_be_read_is_named(cli, docs):
    outcome = cli("documents", "--docs", docs, "--json")
    lease, notes = outcome.json["documents"]
    assert lease == {
        "source": str(docs / "lease.md"),
        "file": "lease.md",
        "title": "Lease of the depot",
        "date": "2026-03-04",
        "status": "Draft",
        "pages": None,
    }
    assert (notes["title"], notes["date"]) == ("notes", None)
    assert "plan.pages" in outcome.err
    assert "lease.md · 2026-03-04 · Draft\n   Lease of the depot" in cli("documents", "--docs", docs).out


def test_a_document_gives_its_outline_and_a_section_with_its_table(cli, docs):
    outline = cli("read", docs / "lease.md", "--outline", "--json").json["outline"]
    assert outline[1:] == [{"title": name, "level": 2, "locator": name} for name in ("Rent", "Repairs")]
    text = cli("read", docs / "lease.md", "--section", "rent", "--json").json["text"]
    assert text.endswith("## Rent\n\n|Year|Rent (EUR)|\n|First|950|\n|Second|980|")


def test_a_document_of_a_folder_is_chosen_by_its_file_or_its_title(app, docs):
    assert app.read(docs, document="notes.txt").text == "Call Ana."
    assert app.read(docs, document="lease of the depot").source == str(docs / "lease.md")


def test_a_search_can_be_kept_to_some_documents(app, docs):
    library, notes = Library.open(app.settings, [docs]), str(docs / "old" / "notes.txt")
    assert len({hit.passage.source for hit in library.search("call the landlord", 5)}) == 2
    assert [hit.passage.source for hit in library.search("call the landlord", 5, within=[notes])] == [notes]
    assert library.search("call the landlord", 5, within=[]) == []


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["lease.md", "--pages", "2"], "bad_pages"),
        (["lease.md", "--section", "Deposit"], "unknown_section"),
        (["lease.md", "--part", "2"], "bad_part"),
        (["."], "unknown_document"),
        ([".", "--document", "leese.md"], "unknown_document"),
        (["plan.pages"], "docs_unreadable"),
        (["gone.md"], "docs_not_found"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(cli, docs, monkeypatch, arguments, code):
    monkeypatch.chdir(docs)
    assert cli("read", *arguments, "--json").json["error"]["code"] == code


def test_results_name_what_was_not_read_archives_too(app, cli, docs):
    (docs / "offers.zip").write_bytes(b"PK")
    for command in (["documents"], ["find", "rent"]):
        archive, other = cli(*command, "--docs", docs, "--json").json["unreadable"]
        assert (archive["source"], other["source"]) == (str(docs / "offers.zip"), str(docs / "plan.pages"))
        assert "Unpack it" in archive["message"]
    for result in (app.documents(docs=docs), app.find("rent", docs=docs)):
        assert [each.message for each in result.unreadable] == [archive["message"], other["message"]]
    assert list(cli("find", "rent", "--docs", docs / "lease.md", "--json").json) == ["passages"]
