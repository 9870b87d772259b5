"""Search by meaning, with a toy model in which a word and its translation are one direction."""

import json
import re
import shutil
from http.server import BaseHTTPRequestHandler

import pytest

pytest.importorskip("onnxruntime", reason="Intel Macs have no wheel for it")

import huggingface_hub as hub
import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from rumbo import Rumbo, RumboError
from rumbo.evidence.selection import choose_passages
from rumbo.sources import library
from rumbo.sources.embeddings.loader import LocalEncoder
from rumbo.sources.library import Library
from rumbo.sources.passage_set import PassageSet
from tests.standins.folders import found, passage, write_folder
from tests.standins.loopback import Loopback

WORDS = ["[UNK]", "ovens", "hornos", "vans", "furgonetas", "flour", "harina", "penguins", "pingüinos"]
DIRECTIONS = np.array([np.eye(5)[(number + 1) // 2] for number in range(len(WORDS))], np.float32)
DIRECTIONS[0] *= 0.01
FILES = {"a.txt": "The ovens burn gas.", "b.txt": "The vans are white.", "c.txt": "The flour is in sacks."}
QUESTION = "¿De qué color son las furgonetas?"


def write_model(folder, weights="onnx/model.onnx", pooled=False):
    graph = helper.make_graph(
        [helper.make_node("Gather", ["directions", "input_ids"], ["last_hidden_state"])],
        "toy",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["texts", "tokens"])],
        [helper.make_tensor_value_info("last_hidden_state", TensorProto.FLOAT, ["texts", "tokens", 5])],
        [numpy_helper.from_array(DIRECTIONS, "directions")],
    )
    if pooled:
        graph.node.append(
            helper.make_node("ReduceMax", ["last_hidden_state"], ["sentence_embedding"], axes=[1], keepdims=0)
        )
        graph.output.append(helper.make_tensor_value_info("sentence_embedding", TensorProto.FLOAT, ["texts", 5]))
        graph.input.append(helper.make_tensor_value_info("position_ids", TensorProto.INT64, ["texts", "tokens"]))
    model = helper.make_model(graph, ir_version=9, opset_imports=[onnx.OperatorSetIdProto(version=17)])
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "unk_token": "[UNK]", "vocab": {w: n for n, w in enumerate(WORDS)}},
    }
    return write_folder(folder, {weights: model.SerializeToString(), "tokenizer.json": json.dumps(tokenizer)})


class Embeddings(BaseHTTPRequestHandler):
    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        texts = asked.get("input") or [each["content"]["parts"][0]["text"] for each in asked["requests"]]
        texts = [texts] if isinstance(texts, str) else texts
        refused = len(self.server.texts) >= self.server.quota
        self.server.texts += [] if refused else texts
        rows = [[WORDS.index(w) if w in WORDS else 0 for w in re.findall(r"\w+", text)] for text in texts]
        vectors = [DIRECTIONS[row].sum(axis=0).tolist() for row in rows][: self.server.most_vectors]
        data = [{"index": index, "embedding": vector} for index, vector in enumerate(vectors)]
        vectors = [{"values": each} for each in vectors] if "requests" in asked else vectors
        body = {"error": {"message": "Key revoked"}} if refused else {"data": data, "embeddings": vectors}
        if self.server.tokens:
            body |= {"usage": {"prompt_tokens": self.server.tokens, "total_tokens": self.server.tokens}}
            body |= {"usageMetadata": {"promptTokenCount": self.server.tokens}}
        self.send_response(401 if refused else 200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


@pytest.fixture
def server(monkeypatch):
    with Loopback(Embeddings) as running:
        running.texts, running.quota, running.most_vectors, running.tokens = [], 10_000, None, 0
        for name in ("OPENAI_BASE_URL", "OLLAMA_HOST", "GOOGLE_GEMINI_BASE_URL"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{running.server_port}")
        monkeypatch.setenv("GEMINI_API_KEY", "dummy")
        monkeypatch.delenv("OPENAI_API_KEY", raising=False)  # A server of one's own needs none.
        yield running


@pytest.fixture
def docs(tmp_path):
    return write_folder(tmp_path / "docs", FILES)


@pytest.fixture
def model(tmp_path):
    return str(write_model(tmp_path / "model"))


def reopen(embeddings, docs, *listener):
    library._recent.clear()
    return Library.open(Rumbo(embeddings=embeddings).settings, [docs], *listener)


def test_a_spanish_question_finds_an_english_passage(model, docs):
    events = []
    shelf = reopen(model, docs, events.append)
    assert found(shelf, QUESTION)[0] == "b.txt"
    assert shelf.language_advice(QUESTION) is None
    assert (events[-1].strand, events[-1].finished) == ("meaning", True)
    assert found(reopen("", docs), QUESTION) == []


def test_words_still_find_what_the_model_does_not_know(model, docs):
    assert found(reopen(model, docs), "sacks")[0] == "c.txt"


def test_the_nearest_passage_is_not_evidence_if_it_is_unrelated(model):
    shelf = PassageSet([passage(name, text) for name, text in FILES.items()], Rumbo(embeddings=model).settings)
    assert [each.id for each in choose_passages([shelf], [QUESTION], 500)] == ["b.txt"]
    assert choose_passages([shelf], ["¿Dónde viven los pingüinos?"], 500) == []


def test_a_model_is_downloaded_once_with_its_data_and_then_used_without_the_network(docs, tmp_path, monkeypatch):
    published = write_model(tmp_path / "published", "model.onnx")
    weights = published / "model.onnx"
    onnx.save(onnx.load(weights), weights, save_as_external_data=True, location="model.onnx.data", size_threshold=0)
    files = [{"rfilename": each.name} for each in published.iterdir()]
    listings = [hub.ModelInfo(id="toy/model", sha="0" * 40, siblings=files)]
    monkeypatch.setattr("huggingface_hub.utils._cache_assets.HF_ASSETS_CACHE", tmp_path / "assets")
    monkeypatch.setattr(hub, "model_info", lambda name, timeout: listings.pop())
    monkeypatch.setattr(
        hub, "hf_hub_download", lambda name, file, revision, local_dir: shutil.copy(published / file, local_dir)
    )

    assert [found(reopen("toy/model", docs), QUESTION)[0] for _ in range(2)] == ["b.txt", "b.txt"]


def test_google_is_given_a_time_limit_and_asked_again_when_it_is_busy(server, docs, monkeypatch):
    limits, serve = [], Embeddings.do_POST

    def busy_once(self):
        limits.append(self.headers["X-Server-Timeout"])
        return serve(self) if len(limits) > 1 else self.send_error(429)

    monkeypatch.setattr(Embeddings, "do_POST", busy_once)
    monkeypatch.setattr("tenacity.nap.time.sleep", lambda _: None)

    assert found(reopen("google:toy", docs), QUESTION)[0] == "b.txt"
    assert set(limits) == {"120"}


@pytest.mark.parametrize("name", ["openai:toy", "ollama:toy", "google:toy"])
def test_a_provider_can_supply_the_vectors(server, docs, name):
    assert found(reopen(name, docs), QUESTION)[0] == "b.txt"


def test_no_text_is_encoded_twice_even_after_a_failure_or_a_move(server, docs):
    write_folder(docs, {f"{number}.txt": f"Order {number} was baked." for number in range(100)})
    server.quota = 1
    with pytest.raises(RumboError, match="Key revoked"):
        reopen("openai:toy", docs)
    assert server.texts
    server.quota = 10_000
    reopen("openai:toy", docs)
    reopen("openai:toy", docs.rename(docs.with_name("moved")))
    assert len(server.texts) == len(set(server.texts)) > 103


def test_damaged_vectors_are_encoded_again(model, docs, home):
    reopen(model, docs)
    next((home / "vectors").iterdir()).write_bytes(b"rubbish" * 1000)
    assert found(reopen(model, docs), QUESTION)[0] == "b.txt"


@pytest.mark.parametrize("name", ["{tmp}/missing", "{tmp}/docs", "{tmp}/broken", "nobody:toy"])
def test_a_model_that_cannot_be_used_is_named(docs, tmp_path, name):
    write_folder(tmp_path / "broken", {"model.onnx": "x", "tokenizer.json": "{}"})
    with pytest.raises(RumboError, match="RUMBO_EMBEDDINGS") as refusal:
        reopen(name.format(tmp=tmp_path), docs)
    assert name.format(tmp=tmp_path) in refusal.value.message


@pytest.mark.parametrize(
    ("pooling", "pooled", "vector"),
    [
        ({}, False, [0.25, 0.5, 0.25]),
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, False, [1, 0, 0]),
        ({"pooling_mode": "cls"}, False, [1, 0, 0]),
        ({"pooling_mode_lasttoken": True}, False, [0, 0, 1]),
        ({"pooling_mode": ["max"]}, False, [1, 1, 1]),
        ({"pooling_mode": "weightedmean"}, True, [1, 1, 1]),
    ],
)
def test_tokens_are_pooled_as_the_model_says(tmp_path, pooling, pooled, vector):
    folder = write_folder(
        write_model(tmp_path / "model", pooled=pooled), {"1_Pooling/config.json": json.dumps(pooling)}
    )
    assert LocalEncoder("toy", folder).encode_query("ovens vans vans flour")[1:4].tolist() == vector


def test_an_unknown_pooling_is_refused_rather_than_guessed(tmp_path, docs):
    folder = write_folder(
        write_model(tmp_path / "model"), {"1_Pooling/config.json": '{"pooling_mode": ["cls", "max"]}'}
    )
    with pytest.raises(RumboError, match=r"cls\+max"):
        reopen(str(folder), docs)


def test_texts_go_to_the_server_that_the_chat_model_uses(server, docs, monkeypatch):
    monkeypatch.setenv("OPENAI_API_BASE", f"http://127.0.0.1:{server.server_port}/other")
    paths, serve = [], Embeddings.do_POST
    monkeypatch.setattr(Embeddings, "do_POST", lambda self: (paths.append(self.path), serve(self)))
    reopen("openai:toy", docs)
    assert set(paths) == {"/embeddings"}


def test_one_vector_for_many_texts_is_refused(server, docs):
    server.most_vectors = 1
    with pytest.raises(RumboError, match="one vector for each text"):
        reopen("openai:toy", docs)


SMALL = "openai:text-embedding-3-small"  # $0.02 a million tokens.


def as_member(app, cap, **settings):
    app.add_account("Ana", monthly_usd=cap)
    return Rumbo(me="Ana", **settings)


def spent_by_ana(app):
    return next(each for each in app.list_accounts() if each.name == "Ana").spent_usd


@pytest.mark.parametrize(("name", "price"), [(SMALL, 0.02), ("google:gemini-embedding-001", 0.15)])
def test_a_member_is_charged_for_the_tokens_that_the_provider_counts(app, server, docs, name, price):
    server.tokens = 1_000_000
    as_member(app, 10, embeddings=name).find(QUESTION, docs=docs)
    assert spent_by_ana(app) == pytest.approx(2 * price)  # The passages, and the question.


def test_a_member_with_nothing_to_spend_sends_nothing_even_to_an_index_that_is_open(app, server, docs):
    Rumbo(embeddings=SMALL).find("ovens", docs=docs)
    ana, sent = as_member(app, 0, embeddings=SMALL), len(server.texts)
    for spend in (
        lambda: ana.find(QUESTION, docs=docs),
        lambda: ana.verify(text="The vans are painted blue.", docs=docs),
    ):
        with pytest.raises(RumboError, match="Ana's monthly cap"):
            spend()
    assert ana.research("The colour of the vans", docs=docs, approve=True).status == "stopped"
    assert "white" in str(ana.read(docs / "b.txt"))
    assert len(server.texts) == sent


def test_a_run_with_no_model_stops_at_its_limit_in_dollars_and_resumes(server, docs):
    app = Rumbo(embeddings=SMALL)
    assert app.research("white vans", docs=docs, approve=True, max_usd=1e-9).status == "stopped"
    assert not server.texts
    run = app.resume_run("last", max_usd=1, max_calls=1, max_tokens=1)
    assert (run.status, run.usage.calls) == ("done", 0)
    assert 0 < run.usage.usd < 1e-4


def test_a_single_command_keeps_to_the_limit_in_dollars(server, docs):
    with pytest.raises(RumboError, match="RUMBO_MAX_USD"):
        Rumbo(embeddings=SMALL, max_usd=1e-9).find(QUESTION, docs=docs)
    assert not server.texts


def test_embeddings_with_no_known_price_are_refused_under_a_limit_until_they_have_one(app, server, docs):
    for limited in (Rumbo(embeddings="google:toy", max_usd=1), as_member(app, 10, embeddings="google:toy")):
        with pytest.raises(RumboError, match="--prices google:toy="):
            limited.find(QUESTION, docs=docs)
    assert not server.texts
    app.setup(prices="google:toy=3/0, cohere:other=1/0")
    assert Rumbo(me="Ana", embeddings="google:toy").find(QUESTION, docs=docs)
    assert spent_by_ana(app) == pytest.approx(3e-6 * len("".join(server.texts)) / 4, rel=0.2)


@pytest.mark.parametrize("name", ["openai:toy", "ollama:toy"])
def test_a_local_server_needs_no_price_and_no_cap(app, server, docs, name):
    assert as_member(app, 0, embeddings=name, max_usd=1e-9).find(QUESTION, docs=docs)


def test_a_refused_request_costs_nothing(app, server, docs):
    server.quota = 0
    with pytest.raises(RumboError, match="Key revoked"):
        as_member(app, 10, embeddings=SMALL).find(QUESTION, docs=docs)
    assert spent_by_ana(app) == 0
