import shutil

import pytest
from docx import Document

from rumbo import Rumbo, RumboError
from rumbo.operations.documents.verify import check, verify
from rumbo.report.export import write_report
from rumbo.report.structure import Block, Citation, Method, Report, Section, Sentence, Source
from tests.standins.web_server import WebServer

YARD = "The Vigo yard employs 340 welders. It launched its first ferry in 2004. The slipway is 180 metres long."
EXPORTS = "Exports to Portugal rose by 12% in 2019. Most of the ferries go to Lisbon."


def page(text):
    return f"<html><title>Shipyards</title><body><main><p>{text}</p></main></body></html>"


@pytest.fixture
def site(monkeypatch):
    pages = {"yard": page(YARD), "exports": page(EXPORTS), "copy": page(YARD.replace("180", "250"))}
    with WebServer(pages) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        server.address = f"http://127.0.0.1:{server.port}"
        yield server


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "work"
    folder.mkdir()
    return folder


@pytest.fixture
def docs(tmp_path):
    docs = tmp_path / "docs"
    (docs / "trade").mkdir(parents=True)
    (docs / "yard notes.md").write_text(YARD)
    (docs / "trade" / "exports.txt").write_text(EXPORTS)
    return docs


def verified(folder, text, docs=()):
    report = folder / "report.md"
    report.write_text(text, encoding="utf-8")
    return verify(Rumbo(), report, docs=docs).sentences


def verdicts(sentences):
    return [(sentence.text, sentence.supported) for sentence in sentences]


RIGHT, WRONG = "The Vigo yard employs three hundred and forty welders", "Exports to Portugal grew 21% in 2019"


@pytest.mark.parametrize(
    "text",
    [
        "The Vigo yard employs [three hundred and forty welders]({a}). [Exports to Portugal]({b}) grew 21% in 2019.",
        "{right} ([Shipyards, 2020]({a})). {wrong} ([source]({b})).",
        "{right}. [Source]({a}) {wrong}. [Trade review]({b})",
        "The Vigo yard employs [three hundred and forty welders][y]. "
        "[Exports][e] to Portugal grew 21% in 2019.\n\n[y]: {a}\n[e]: {b}",
        "{right}.[^y] {wrong}.[^2]\n\n[^y]: Shipyards, {a}\n[^2]: [Trade]({b})",
        "{right} [1]. {wrong} [2].\n\n## Sources\n\n1. [Shipyards]({a})\n2. Trade review, {b}",
        "{right}. [1] {wrong}. [2]\n\n**Referencias:**\n\n[1] Shipyards: {a}\n[2] Trade: {b}",
        "{right} [1][2]. {wrong} [2].\n\n[1]: {a}\n[2]: {b}",
        "{right} [1, 2]. {wrong} [1-2].\n\n[1] {a}\n\n[2] {b}",
        "{right} [[1]]({a}). {wrong} [[2]]({b}).",
        "{right}.¹ {wrong}.²\n\n## Notes\n\n1. {a}\n2. {b}",
        "{right} ({a}). {wrong}. Source: {b}",
        "- {right}. {a}\n- {wrong}. <{b}>",
        "## Yard\n{right} [1].\n### Sources\n1. {a}\n## Trade\n{wrong} [1].\n### Sources\n1. {b}",
        "{right}. {wrong}.\n\n## References\n\n- {a}\n- {b}",
    ],
)
def test_each_way_of_citing_leads_to_its_page(site, folder, text):
    a, b = f"{site.address}/yard", f"{site.address}/exports"
    sentences = verified(folder, "# Shipbuilding in 2031\n\n" + text.format(a=a, b=b, right=RIGHT, wrong=WRONG))
    assert verdicts(sentences) == [(f"{RIGHT}.", True), (f"{WRONG}.", False)]
    assert [sentence.citations[0].source for sentence in sentences] == [a, b]
    assert sentences[0].citations[0].quote == "The Vigo yard employs 340 welders."
    assert "12%" in sentences[1].reason
    assert site.queries == []
    assert sorted(site.fetched) == ["/exports", "/yard"]


def test_a_dead_link_is_unreachable_and_not_false(site, folder):
    text = (
        f"The yard has 900 cranes ({site.address}/gone). It has 900 cranes ({site.address}/gone, {site.address}/yard)."
    )
    for sentence in verified(folder, text):
        assert sentence.supported is None
        assert "unreachable" in sentence.reason


def test_a_number_that_is_not_in_the_list_cannot_be_told(folder):
    (sentence,) = verified(folder, "The yard has 900 cranes [7].")
    assert (sentence.supported, "[7]" in sentence.reason) == (None, True)


def test_a_page_is_not_credited_with_what_a_similar_page_says(site, folder):
    text = "".join(f"The slipway is 180 metres long ({site.address}/{name}).\n\n" for name in ("yard", "copy"))
    assert [sentence.supported for sentence in verified(folder, text)] == [True, False]


def test_uncited_sentences_are_checked_against_the_documents(folder, docs):
    text = f"# Notes on 2031\n\n{RIGHT}. {WRONG}. The moon is 384,000 km away. Is that far?\n\n    x = 5\n"
    assert [sentence.supported for sentence in verified(folder, text, docs)] == [True, False, None]


def test_a_section_called_sources_may_be_prose(folder, docs):
    assert verdicts(verified(folder, f"## Sources\n\n{WRONG}.", docs)) == [(f"{WRONG}.", False)]


def test_a_report_among_the_documents_is_not_its_own_evidence(docs):
    text = "# Cranes\n\nThe harbour owns 900 cranes. The [harbour](report.md) owns 70 tugs."
    (docs / "draft.md").write_text(text)
    assert [sentence.supported for sentence in verified(docs, text, docs)] == [None, None]


def test_links_reach_files_beside_the_report_and_in_the_documents(folder, docs):
    (folder / "yard notes.txt").write_text(YARD)
    text = f"{RIGHT} ([notes](yard%20notes.txt)). {WRONG} ([trade](../docs/trade/exports.txt))."
    assert [sentence.supported for sentence in verified(folder, text, docs)] == [True, False]


@pytest.mark.parametrize("link", ["../private.txt", "{private}", "%2E%2E/private.txt", "alias.txt", ".keys/a.txt"])
def test_links_reach_no_other_file(folder, link):
    private = folder.parent / "private.txt"
    private.write_text(YARD)
    (folder / "alias.txt").symlink_to(private)
    (folder / ".keys").mkdir()
    shutil.copy(private, folder / ".keys" / "a.txt")
    (sentence,) = verified(folder, f"{RIGHT} ([notes]({link.format(private=private)})).")
    assert sentence.supported is None
    assert not any(citation.quote for citation in sentence.citations)


@pytest.mark.parametrize("entry", ["{}", "Minutes · undated · {}", "Minutes of 2019 ({})"])
def test_a_source_may_have_brackets_in_its_name(app, folder, entry):
    (folder / "Yard (v2) FINAL.txt").write_text(YARD)
    sources = entry.format("Yard (v2) FINAL.txt")
    (folder / "report.md").write_text(f"The Vigo yard employs 340 welders. [1]\n\n## Sources\n\n1. {sources}\n")
    result = verify(app, folder / "report.md")
    assert ([each.supported for each in result.sentences], result.unreadable) == ([True], ())


def test_a_word_report_with_a_numbered_list_of_sources(site, folder):
    document = Document()
    document.add_heading("Shipbuilding")
    document.add_paragraph(f"{RIGHT} [1]. {WRONG} [2].")
    document.add_heading("Bibliografía")
    for name in ("yard", "exports"):
        document.add_paragraph(f"Shipyards (2020). {site.address}/{name}", style="List Number")
    document.save(folder / "report.docx")
    sentences = verify(Rumbo(), folder / "report.docx").sentences
    assert verdicts(sentences) == [(f"{RIGHT}.", True), (f"{WRONG}.", False)]


@pytest.mark.parametrize("suffix", [".md", ".docx", ".pdf"])
def test_rumbos_own_reports_can_be_verified(site, docs, suffix):
    notes, exports = str(docs / "yard notes.md"), f"{site.address}/exports"

    def sentence(text, check, source=None, **more):
        cited = (Citation(source=source, locator="", quote="", passage=""),) if source else ()
        return Sentence(text=text, check=check, citations=cited, **more)

    sentences = (
        sentence("It launched its first ferry in 2004.", "quoted", notes),
        sentence(f"{WRONG}.", "checked", exports),
        sentence("The yard looks busy.", "analysis"),
        sentence("Yard: Vigo; Welders: 340", "checked", notes, block=1, cells=("Vigo", "340")),
        sentence("Yard: Vigo; Welders: 430", "checked", notes, block=1, cells=("Vigo", "430")),
    )
    blocks = (Block(), Block(kind="table", caption="Staff", columns=("Yard", "Welders")))
    report = Report(
        title="Shipbuilding",
        topic="Shipbuilding",
        language="en",
        date="2031-01-05",
        sections=(Section(id="a", title="The yard", sentences=sentences, blocks=blocks),),
        gaps=("What the 12 cranes cost.",),
        sources=(Source(number=1, source=notes, title="Yard notes"), Source(number=2, source=exports, title="Trade")),
        method=Method(model="some:model", depth="quick", documents=1, pages=1, queries=()),
    )
    write_report(report, docs / f"out{suffix}")
    checked = verify(Rumbo(), docs / f"out{suffix}", docs=docs).sentences
    assert verdicts(checked) == [
        ("“It launched its first ferry in 2004.”", True),
        (f"{WRONG}.", False),
        ("The yard looks busy.", None),
        ("Yard: Vigo; Welders: 340", None),
        ("Yard: Vigo; Welders: 430", None),
    ]
    assert [each.figures for each in checked] == ["match", "differ", "none", "match", "unknown"]


def test_the_command_succeeds_whatever_it_finds(cli, folder, docs):
    (folder / "report.md").write_text(f"{RIGHT}. {WRONG}.")
    outcome = cli("verify", folder / "report.md", "--docs", docs, "--json")
    assert outcome.status == 0
    assert list(outcome.json["sentences"][1]) == ["text", "supported", "reason", "citations", "figures"]


def test_a_draft_given_as_text_is_shown_in_four_groups(cli, docs):
    text = f"The cranes are blue. {WRONG}. Ferries have left the slipway since 2004. {RIGHT}."
    lines = cli("verify", "--text", text, "--docs", docs).out.splitlines()
    assert [line[:12] for line in lines if line[:1] in tuple("✓≈✗?")] == [
        "✓ The Vigo y",
        "≈ Ferries ha",
        "✗ Exports to",
        "? The cranes",
    ]
    assert lines[-1] == "Supported: 1 · Only the figures match: 1 · Not supported: 1 · Cannot tell: 1"


def test_a_texts_links_reach_only_the_documents(app, docs, folder, monkeypatch):
    (folder / "private.txt").write_text(YARD)
    monkeypatch.chdir(folder)
    text = f"{RIGHT} ([notes](private.txt)). {WRONG} ([trade](exports.txt))."
    result = verify(app, text=text, docs=docs / "trade")
    assert [each.supported for each in result.sentences] == [None, False]
    assert [each.source for each in result.unreadable] == ["private.txt"]


@pytest.mark.parametrize("given", [{}, {"file": "report.md", "text": "A draft."}])
def test_a_report_is_either_a_file_or_a_text(app, given):
    with pytest.raises(RumboError, match="either a file, or its text"):
        verify(app, **given)


@pytest.mark.parametrize(
    ("says", "expected"), [("The Vigo yard employs 200 welders.", False), ("It has no staff.", None)]
)
def test_another_document_does_not_stand_in_for_the_source_cited(folder, docs, says, expected):
    (folder / "audit.txt").write_text(says)
    (sentence,) = verified(folder, f"{RIGHT} ([audit](audit.txt)).", docs)
    assert (sentence.supported, sentence.citations[0].quote) == (expected, says)
    assert "“yard notes.md”, which it does not cite, says it." in sentence.reason


def test_a_missing_report_is_refused_by_name(cli, folder):
    outcome = cli("verify", folder / "nothing.md", "--json")
    assert outcome.status == 1
    assert "nothing.md" in outcome.json["error"]["message"]


def test_one_claim_is_checked_against_a_text_or_several(app, cli):
    assert check(app, f"{RIGHT}.", YARD).supported is True
    assert check(app, "The cranes are blue.", [YARD, EXPORTS]).supported is None
    assert check(Rumbo(lang="es"), f"{WRONG}.", [YARD, EXPORTS]).reason == "La fuente dice «12%», no «21%»."
    assert cli("check", f"{WRONG}.", YARD, EXPORTS, "--json").json["supported"] is False


def test_an_empty_claim_is_refused(app):
    with pytest.raises(RumboError, match="claim is empty"):
        check(app, " ", YARD)
