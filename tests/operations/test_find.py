import json
import subprocess
import sys
from pathlib import Path

import pytest

from rumbo.operations.documents.reading import find
from tests.standins.folders import write_folder


@pytest.fixture
def docs(tmp_path):
    files = {"vans.md": "# Vans\n\n## Range\n\nThe vans go 180 km on a charge.", "old/plan.doc": "x"}
    return write_folder(tmp_path / "docs", files)


def test_json_holds_the_passages_and_warnings_go_to_standard_error(cli, docs):
    outcome = cli("find", "¿Cuál es la autonomía de las vans?", "--docs", docs, "--json")
    [passage] = outcome.json["passages"]
    assert (passage["source"], passage["text"]) == (str(docs / "vans.md"), "The vans go 180 km on a charge.")
    assert "Range" in passage["locator"]
    assert str(docs / "old" / "plan.doc") in outcome.err
    assert "RUMBO_EMBEDDINGS" in outcome.err


def test_the_terminal_shows_where_each_passage_is(cli, docs, monkeypatch):
    monkeypatch.chdir(docs)
    assert cli("find", "charging", "--docs", ".").out.startswith("1. vans.md · ")
    assert "No passage matches" in cli("find", "zeppelin", "--docs", ".").out


def test_a_folder_with_nothing_to_read_says_so(cli, docs):
    assert "no readable document" in cli("find", "vans", "--docs", docs / "old").err


def test_python_takes_one_path_or_several(app, docs):
    assert find(app, "vans", docs=docs) == find(app, "vans", docs=str(docs)) == find(app, "vans", docs=[docs])
    assert len(find(app, "vans", docs=docs)) == 1


@pytest.mark.parametrize(
    ("arguments", "code"),
    [([" "], "empty_query"), (["vans", "--limit", 0], "bad_limit"), (["vans", "--docs", "?"], "docs_not_found")],
)
def test_bad_input_is_refused(cli, docs, arguments, code):
    outcome = cli("find", *arguments, "--docs", docs, "--json")
    assert (outcome.status, outcome.json["error"]["code"]) == (1, code)


def test_searching_by_words_loads_no_model_library(docs):
    command = [sys.executable, "-X", "importtime", "-m", "rumbo", "find", "vans", "--docs", docs]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "tantivy" in imported
    assert not [name for name in ("langchain", "langgraph", "numpy", "onnxruntime") if name in imported]


def read_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


@pytest.mark.parametrize("language", ["en", "es"])
def test_xquad_answers_are_in_the_first_five_passages(app, shared_data, language):
    answered = [
        any(
            Path(passage.source).name == case["doc"] and case[language]["answer"] in passage.text
            for passage in find(app, case[language]["question"], docs=shared_data / "xquad/docs" / language)
        )
        for case in read_lines(shared_data / "xquad/questions.jsonl")
    ]
    assert sum(answered) >= 0.98 * len(answered)


def test_both_passages_of_a_hotpotqa_question_are_in_the_first_five(app, shared_data, tmp_path):
    cases = read_lines(shared_data / "multihop/hotpotqa.jsonl")
    texts = {each["title"]: each["text"] for case in cases for each in case["paragraphs"]}
    titles = list(texts)
    pool = write_folder(tmp_path / "pool", {f"{n}.md": f"# {each}\n\n{texts[each]}" for n, each in enumerate(titles)})
    complete = [
        {each["title"] for each in case["paragraphs"] if each["gold"]}
        <= {titles[int(Path(passage.source).stem)] for passage in find(app, case["question"], docs=pool)}
        for case in cases
    ]
    assert sum(complete) >= 0.8 * len(complete)
