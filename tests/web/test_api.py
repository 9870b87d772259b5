import json
from concurrent.futures import ThreadPoolExecutor

from rumbo.registry import every_operation
from tests.web.harbour import DOCUMENTS, code, model, start_research  # noqa: F401


def test_an_answer_is_what_the_command_prints(client, cli):
    client.call("task add", title="Ship", tags=["a", "b"], days=2)
    client.call("task add", title="Rest", tags=["a"])

    assert (
        client.get("/api/task/list?tags=a&tags=b").json()
        == cli("task", "list", "--tag", "a", "--tag", "b", "--json").json
    )
    assert client.call("task show", task="Shop").json() == cli("task", "show", "Shop", "--json").json


def test_the_description_has_every_operation_with_typed_results(client):
    described = client.get("/openapi.json").json()
    listing = described["paths"]["/api/task/list"]["get"]["responses"]["200"]["content"]["application/json"]["schema"]

    assert {"/api/" + each.name.replace(" ", "/") for each in every_operation() if each.served} < set(
        described["paths"]
    )
    assert listing["properties"]["tasks"]["items"] == {"$ref": "#/components/schemas/TaskInfo"}
    assert "title" in described["components"]["schemas"]["TaskInfo"]["required"]


def test_statuses_say_what_went_wrong(client):
    client.call("task add", title="Ship")

    assert code(client.call("task show", task="Nothing like it")) == (404, "unknown_task")
    assert code(client.call("task add", title="Ship")) == (409, "duplicate")
    assert code(client.call("task add", titel="Ship")) == (422, "bad_arguments")
    assert code(client.get("/api/task/add")) == (405, "method_not_allowed")
    assert code(client.post("/api/task/add", data={"title": "Form"})) == (415, "bad_media_type")
    assert code(client.call("serve")) == (404, "not_found")


def test_a_fault_shows_no_traceback(server, client, monkeypatch, caplog):
    monkeypatch.setattr("rumbo.web.api.result_shown", lambda *_: 1 / 0)

    answer = client.call("status")

    assert code(answer) == (500, "internal")
    assert "ZeroDivisionError" not in answer.text
    assert "ZeroDivisionError" in caplog.text


def test_each_account_writes_under_its_name_and_reads_in_its_language(server, client):
    ana = server.client("Ana", lang="es")
    ana.call("task add", title="Enviar", assignee=["me"])

    assert client.call("history").json()["history"][0]["author"] == "Ana"
    assert client.call("task list").json()["tasks"][0]["assignees"] == ["Ana"]
    assert ana.call("task show", task="zzz").json()["error"]["message"].startswith("No hay")
    assert client.call("task show", task="zzz").json()["error"]["message"].startswith("There is no")


def test_of_two_edits_from_one_reading_the_second_is_refused(database, server, client):
    client.call("task add", title="Ship")
    client.call("task add", title="Rest")
    seen = client.get("/api/task/show?task=t-1").headers["ETag"]

    with ThreadPoolExecutor(2) as pool:
        answers = list(pool.map(lambda days: client.call("task edit", seen, task="t-1", days=days), (2, 3)))

    assert sorted(each.status_code for each in answers) == [200, 412]
    assert client.call("task edit", seen, task="t-2", days=1).status_code == 200
    assert code(client.call("task remove", seen, task="t-1")) == (412, "stale_edit")


def test_an_edit_must_say_what_it_saw(client):
    client.call("task add", title="Ship")

    assert code(client.call("task edit", None, task="t-1", days=2)) == (428, "precondition_required")
    assert code(client.call("task edit", '"999"', task="t-1", days=2)) == (412, "stale_edit")


def test_a_member_researches_uploads_through_the_queue_and_downloads_the_report(queued_server, home):
    ana = queued_server.client("Ana")
    run = start_research(ana)
    assert ana.settled(run)["status"] == "awaiting_approval"

    assert ana.call("runs approve", run=run).status_code == 202

    report = ana.settled(run)["report"]
    sources = {c["source"] for part in report["sections"] for each in part["sentences"] for c in each["citations"]}
    download = queued_server.client("Vera", "viewer").get(f"/api/downloads/run?run={run}&format=md")
    assert sources == set(DOCUMENTS)
    assert "4.2 million euros" in download.text
    assert str(home) not in download.text
    assert download.headers["content-disposition"] == "attachment; filename*=UTF-8''Harbour-dredging-and-cranes.md"
    assert queued_server.client(None).get("/health").json()["workers"] == 1


def test_a_double_click_on_approve_approves_once(database, model, queued_server):  # noqa: F811
    client = queued_server.client()
    once = start_research(client, approve=True)
    run = start_research(client)
    client.settled(run)

    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda _: client.call("runs approve", run=run), range(6)))

    assert sorted(each.status_code for each in answers) == [202] + [409] * 5
    assert client.settled(run)["usage"]["calls"] == client.settled(once)["usage"]["calls"] > 1


def test_an_approval_cannot_reach_a_later_plan_than_the_one_seen(model, client):  # noqa: F811
    run = start_research(client)
    client.call("runs revise", run=run, feedback="Leave out the cranes")

    assert code(client.call("runs approve", run=run)) == (428, "precondition_required")
    assert code(client.call("runs approve", run=run, version=1)) == (409, "plan_changed")
    assert client.call("runs approve", run=run, version=2).json()["status"] == "done"


def test_a_member_verifies_and_searches_uploads(server, home):
    ana = server.client("Ana")
    docs = [ana.upload(DOCUMENTS)]
    report = ana.upload({"draft.md": b"Each of the cranes lifts up to 85 tonnes."})

    verified, found = ana.call("verify", file=report, docs=docs), ana.call("find", query="cranes", docs=docs)

    assert [each["supported"] for each in verified.json()["sentences"]] == [False]
    assert found.json()["passages"][0]["source"] == "cranes.md"
    assert str(home) not in verified.text + found.text
    assert code(ana.call("verify", file=docs[0], docs=docs)) == (422, "bad_value")


def test_an_uploaded_project_is_previewed_and_its_next_version_updates_it(server, home):
    ana = server.client("Ana")
    for title in ("Build", "Build it twice"):
        project = json.dumps({"tasks": [{"key": "a", "title": title}]})
        preview = ana.post("/api/uploads/import", files={"file": ("plan.json", project)})
        assert code(preview) == (409, "needs_confirmation")
        assert ana.call("confirm", id=preview.json()["error"]["id"]).json()["applied"]

    assert (ana.call("upload list").json()["uploads"], [*(home / "uploads").iterdir()]) == ([], [])
    broken = ana.call("import", path=ana.upload({"plan.json": b"{"}))

    assert [each["title"] for each in ana.get("/api/downloads/project?format=json").json()["tasks"]] == [
        "Build it twice"
    ]
    assert "plan.json" in broken.json()["error"]["message"]
    assert str(home) not in broken.text
    assert code(ana.call("import", path=ana.upload({"more.csv": b"title\nRest\n"}))) == (409, "needs_confirmation")


def test_health_needs_no_token_and_says_when_nobody_takes_runs(server):
    answer = server.client(None).get("/health", headers={"Host": "10.0.0.7"})

    assert (answer.status_code, answer.json()["database"], answer.json()["workers"]) == (503, "ok", 0)


def test_a_member_runs_a_batch_on_uploads_and_downloads_its_table(server):
    ana = server.client("Ana")

    run = ana.call(
        "batch", instruction="What are the amounts?", docs=[ana.upload(DOCUMENTS)], columns=["cost"], approve=True
    )

    table = ana.get("/api/downloads/run", params={"run": run.json()["run"], "format": "csv"}).text
    assert [name for name in DOCUMENTS if name in table] == list(DOCUMENTS)
    assert "uploads" not in table + run.text


def test_listing_and_searching_an_upload_name_the_files_that_were_not_read(server, home):
    ana = server.client("Ana")
    docs = [ana.upload(DOCUMENTS | {"offer.pdf": b"%PDF-1.7 and no more"})]

    for answer in (ana.call("documents", docs=docs), ana.call("find", query="cranes", docs=docs)):
        assert [each["source"] for each in answer.json()["unreadable"]] == ["offer.pdf"]
        assert str(home) not in answer.text
