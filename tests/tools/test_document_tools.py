import json

import pytest

from tests.standins.folders import write_folder

LOG = "# Oven log\n\n" + "".join(f"## Day {n}\n\n{f'The oven baked batch {n} well. ' * 30}\n\n" for n in range(40))


@pytest.fixture
def docs(tmp_path):
    return write_folder(tmp_path / "docs", {"log.md": LOG, "plan.pages": "x", ".private/pay.md": "Ana earns 9."})


@pytest.fixture
def model(app, model_for, docs):
    return model_for(app, folders=[str(docs)])


def test_a_model_lists_its_folder_and_hears_what_was_not_read(model, docs):
    result = model("documents")
    assert result.data["documents"] == [{"source": str(docs / "log.md"), "title": "Oven log"}]
    assert "plan.pages" in result.data["warnings"][0]
    assert result.outside_text
    assert model("find", query="batch 7").data["passages"][0]["document"] == "Oven log (log.md)"


def test_a_long_document_comes_in_parts_that_fit_and_leave_nothing_out(app, model, docs):
    results = [model("read", file=str(docs / "log.md"))]
    while part := results[-1].data.get("next_part"):
        results.append(model("read", file=str(docs / "log.md"), part=part))
    assert all(each.outside_text and len(json.dumps(each.data)) < 13_000 for each in results)
    assert "".join(each.data["text"] for each in results).count("The oven baked") == 40 * 30
    assert model("read", file=str(docs / "log.md"), outline=True).data["outline"].endswith("## Day 38\n## Day 39")


def test_reading_outside_the_folders_or_a_hidden_file_waits_for_the_person(model, docs):
    assert not model.waits_before("read", file=str(docs / "log.md"))
    assert model.waits_before("read", file=str(docs / ".private" / "pay.md"))
    assert model.waits_before("read", file=str(docs.parent), document="pay.md")
    assert model.waits_before("documents", docs=[str(docs.parent)])


def test_rumbo_s_own_report_is_no_source_for_a_model_unless_it_is_named(app, model, docs):
    report = docs / "report.md"
    app.research("oven baked batch", docs=docs, model="none", approve=True, out=report)
    assert [each["source"] for each in model("documents").data["documents"]] == [str(docs / "log.md")]
    assert not model("find", query="evidence").data["passages"]
    assert model("find", query="evidence", docs=[str(docs), str(report)]).data["passages"]
