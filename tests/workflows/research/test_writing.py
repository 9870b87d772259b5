from pathlib import Path

import pytest

from tests.standins.model_server import Reply
from tests.standins.scripted_author import calls, kind_of, section, sentences_in, source_with
from tests.workflows.research.reading import asked, sentences, text, titles


@pytest.mark.parametrize("name", ["openai:stand-in", "anthropic:stand-in", "google:stand-in", "ollama:stand-in"])
def test_every_provider_writes_a_report_whose_quotes_are_in_its_sources(model, research, monkeypatch, name):
    monkeypatch.setenv("RUMBO_CONTEXT_WINDOW", str(model.window))

    run = research("--model", name, "--yes").json

    assert titles(run["report"]) == ["Summary", "Dredging", "Cranes", "Conclusion"]
    assert all(each["sentences"] for each in run["report"]["sections"])
    assert [source["number"] for source in run["report"]["sources"]] == [1, 2]
    for each in sentences(run):
        assert each["check"] == "checked"
        assert each["citations"]
        assert all(c["quote"] in Path(c["source"]).read_text(encoding="utf-8") for c in each["citations"])


def test_two_sections_with_one_title_are_both_kept(model, author, research):
    author.sections = [section("Works", "dredging silt"), section("Works", "terns nest")]
    author.sections[0]["description"], author.sections[1]["description"] = "Dredging.", "Terns."

    _, first, second = research("--yes").json["report"]["sections"]

    assert first["title"] == second["title"] == "Works"
    assert "dredging" in first["sentences"][0]["text"]
    assert "terns" in second["sentences"][0]["text"]


@pytest.mark.parametrize("title", ["Cranes", "Summary", "Conclusion"])
def test_a_plan_of_one_section_and_no_introduction_compiles(model, author, research, title):
    author.sections = [section(title, "cranes")]

    assert "cranes" in text(research("--yes", topic="The harbour's cranes").json, title)


@pytest.mark.parametrize(
    ("proposed", "planned"),
    [
        (["Cranes"], ["Cranes"]),
        (["Cranes", "Dredging"], ["Answer", "Cranes", "Dredging"]),
        (["Summary", "Cranes", "Dredging"], ["Summary", "Cranes", "Dredging"]),
    ],
)
def test_several_sections_open_with_the_answer(model, author, research, proposed, planned):
    author.sections = [section(title, "harbour") for title in proposed]

    assert titles(research().json["plan"]) == planned


def test_under_an_outline_with_no_summary_the_answer_stands_before_it(model, author, research, tmp_path):
    (tmp_path / "outline.txt").write_text("Dredging\nCranes\n")
    author.on("Write")(lambda request: f"Dredge first.\n\n{author.usual(request)}")

    report = research("--yes", "--outline", tmp_path / "outline.txt").json["report"]

    assert ([each["text"] for each in report["highlights"]], titles(report)) == (
        ["Dredge first."],
        ["Dredging", "Cranes"],
    )


def test_the_approved_headings_hold_whatever_the_writer_calls_them(model, author, research):
    def reword(request):
        usual = author.usual(request).replace("## Cranes", "## 3. CRANES")
        return f"# My title\n\n{usual}\n\n## Afterword\n\nIt is worth it.\n\n## Gaps\n\n- Who pays is not said."

    author.on("Write")(reword)

    run = research("--yes").json

    assert titles(run["report"]) == titles(run["plan"])
    assert "cranes" in text(run, "Cranes")
    assert run["report"]["sections"][-1]["blocks"][-1]["heading"] == "Afterword"
    assert run["report"]["gaps"] == ["Who pays is not said."]


def test_the_writer_can_read_what_no_reader_brought(model, author, research):
    @author.on("Write")
    def look_first(request):
        if not request.results:
            return calls(("read", {"document": "birds.md"}))
        return f"{author.usual(request)} Terns nest there too [{source_with(request, 'terns')}]."

    assert "Terns nest there too." in text(research("--yes").json, "Conclusion")


def test_a_section_left_empty_is_asked_for_and_then_stated_as_a_gap(model, author, research):
    author.sections = [section("Cranes", "cranes"), section("Zeppelins", "zeppelin mooring")]

    run = research("--yes").json

    assert "## Zeppelins" in asked(model, "Repair")[0].messages[-1]["content"]
    assert run["report"]["gaps"] == ["Zeppelins: Nothing was written on this that passed the check."]


def test_no_relevant_source_means_no_report_and_says_what_was_tried(model, author, research, tmp_path):
    author.sections = [section("Zeppelins", "zeppelin mooring")]

    outcome = research("--yes", "--out", tmp_path / "report.md", topic="Airships")

    assert (outcome.status, outcome.json["status"], outcome.json["report"]) == (1, "failed", None)
    assert "zeppelin mooring" in outcome.json["error"]["message"]
    assert not (tmp_path / "report.md").exists()


def test_readers_that_find_no_answer_in_the_passages_mean_no_report(model, author, research):
    author.on("Read")(lambda request: "NOT FOUND: anything")

    assert research("--yes").json["error"]["code"] == "nothing_found"
    assert not asked(model, "Write")


@pytest.mark.parametrize(
    "reply",
    [
        lambda usual: Reply(usual, stop="length"),
        lambda usual: "The harbour has works, and I cite nothing.",
        lambda usual: calls(("search", {"query": "cranes"})),
    ],
    ids=["cut off", "uncited", "looping"],
)
def test_a_writer_that_gives_no_usable_text_leaves_quotations_and_says_so(model, author, research, reply):
    author.on("Write")(lambda request: reply(author.usual(request)))

    run = research("--yes").json

    assert {each["check"] for each in sentences(run)} == {"quoted"}
    assert run["report"]["gaps"][0].startswith("The model gave no usable text")
    assert len(asked(model, "Write")) <= 6


def test_one_unusable_reply_is_asked_for_again(model, author, research):
    replies = iter(["Sure! Here is the report."])
    author.on("Write")(lambda request: next(replies, None))

    run = research("--yes").json

    assert ({each["check"] for each in sentences(run)}, run["report"]["gaps"]) == ({"checked"}, [])


def test_a_small_model_gets_the_same_steps_with_no_tools_and_fewer_turns(model, research, monkeypatch):
    monkeypatch.setenv("RUMBO_SMALL_MODEL", "true")

    assert research("--yes").json["status"] == "done"
    assert [kind_of(each) for each in model.requests] == ["ReportPlan", "Read", "Read", "Write", "Grade"]
    assert not any(each.tools for each in model.requests)


@pytest.mark.parametrize("tells", [True, False])
def test_prompts_are_fitted_to_a_small_window(model, research, docs, tells):
    model.window, model.tells_window = 4096, tells
    for number in range(60):
        lines = (f"Survey {number} of the harbour saw dredging and cranes at berth {berth}." for berth in range(14))
        (docs / f"survey-{number}.txt").write_text(" ".join(lines))

    run = research("--yes", "--depth", "deep").json

    assert {each["check"] for each in sentences(run)} <= {"checked", "quoted"}
    assert not any("usable" in gap for gap in run["report"]["gaps"])
    assert not tells or max(each.input_tokens + each.max_tokens for each in model.requests) <= 4096


def test_thinking_and_marks_stay_out_of_the_text(model, author, research):
    author.sections = [section("Cranes", "cranes")]

    @author.on("Write")
    def mutter(request):
        said = (
            f"<think>Hmm.</think>```markdown\nOne **crane** lifts up to 65 tonnes [{source_with(request, '65')}].\n```"
        )
        return Reply(said, thinking="Let me see.")

    author.on("Read")(lambda request: f"- Lifting [{source_with(request, '65')}]")

    assert text(research("--yes").json) == "One crane lifts up to 65 tonnes."


def test_a_spanish_report_keeps_no_english_sentence(model, author, research):
    author.sections = [section("Grúas", "electric cranes")]
    spanish = ["Cada una de las grúas levanta hasta 65 toneladas", "El puerto las pondrá en el muelle del norte"]
    spanish += ["Las grúas que va a comprar el puerto son todas eléctricas"]
    english = "The harbour is going to buy three electric cranes for the north quay"
    author.on("Write")(lambda request: " ".join(f"{each} [p1]." for each in [*spanish, english]))

    run = research("--yes", topic="¿Qué grúas comprará el puerto?").json

    assert run["report"]["language"] == "es"
    assert text(run) == " ".join(f"{each}." for each in spanish)
    assert run["report"]["removed"][0]["reason"] == "No está en el idioma del informe."
    assert "in English and Spanish" in model.requests[0].system


def test_one_run_never_cites_the_sources_of_another(model, author, research, cli, tmp_path):
    research("--yes")
    (other := tmp_path / "other").mkdir()
    (other / "inland.txt").write_text("The inland port rents two cranes from a local firm every summer.")

    run = cli("research", "The harbour works", "--docs", other, "--yes", "--json").json

    assert [Path(source["source"]).name for source in run["report"]["sources"]] == ["inland.txt"]


def test_each_role_can_have_its_own_model(model, research, monkeypatch):
    monkeypatch.setenv("RUMBO_GRADER_MODEL", "openai:strict")

    research("--yes")

    assert {each.model for each in model.requests if sentences_in(each)} == {"strict"}
    assert {each.model for each in model.requests if kind_of(each) == "Write"} == {"stand-in"}


def test_when_the_planners_queries_are_useless_the_topic_is_searched(model, author, research):
    author.sections = [section("string", "string")]

    assert sentences(research("--yes", topic="dredging").json)
