"""How well and how fast claims are checked: python bench/claims.py [--data FOLDER] [--seed N] [--show] [--model M]"""

import argparse
import json
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from alterations import Sentence, alter

from rumbo import Rumbo
from rumbo.evidence.check import check_claim
from rumbo.language.sentences import split_sentences
from rumbo.models.choice import choose_models
from rumbo.models.failures import BadReply
from rumbo.models.gateway import outside_a_run
from rumbo.models.limits import Limits
from rumbo.workflows.judging import Case
from rumbo.workflows.judging import judge as judge_cases
from rumbo.workflows.source import Source

Judge = Callable[[str, str], bool | None]
"""Given a claim and its evidence: supported, vetoed, or cannot tell."""

FAITHFUL = Path(__file__).parent / "data" / "faithful.jsonl"


def by_code(claim: str, evidence: str) -> bool | None:
    return check_claim(claim, [evidence]).supported


def with_grader(model: str, home: str) -> Judge:
    """Code's veto, then the model's verdict, as in a report. One call for each claim."""
    app = Rumbo(home=home, database_url="", max_calls=10**5, max_tokens=10**8, max_seconds=10**6)
    gateway, _ = outside_a_run(
        app.settings, app.db, choose_models(app.settings, model), Limits.from_settings(app.settings)
    )

    def verdict(claim: str, evidence: str) -> bool | None:
        finding = check_claim(claim, [evidence])
        if finding.supported is False:
            return False
        case = Case(claim, (Source("source", evidence),), tuple(doubt.en for doubt in finding.doubts))
        with suppress(BadReply):
            return judge_cases(gateway, [case], step="benchmark").verdicts == ["supported"] or None
        return finding.supported

    return verdict


def read_lines(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def paragraphs(path: Path) -> list[str]:
    return [each.strip() for each in path.read_text(encoding="utf-8").split("\n\n") if each.strip()]


def faithful(data: Path) -> Iterator[tuple[dict, str]]:
    for row in read_lines(FAITHFUL):
        yield row, paragraphs(data / "xquad" / "docs" / row["file"])[row["paragraph"]]


def real_sentences(data: Path) -> dict[str, list[Sentence]]:
    passages = {
        f"XQuAD {language}": [
            (text, language)
            for path in sorted((data / "xquad" / "docs" / language).iterdir())
            for text in paragraphs(path)
        ]
        for language in ("en", "es")
    }
    results = dict.fromkeys(row["evidence"] for row in read_lines(data / "claims" / "factcheck.jsonl"))
    passages["Factcheck's search results"] = [(text, "en") for text in list(results)[:200]]
    return {
        name: [
            Sentence(sentence, text, language)
            for text, language in texts
            for sentence in split_sentences(text, language)
            if len(re.findall(r"\w+", sentence)) >= 6
        ]
        for name, texts in passages.items()
    }


def share(flags: list[bool]) -> str:
    return f"{sum(flags) / len(flags):6.1%} ({sum(flags)}/{len(flags)})"


def score_alterations(groups: dict[str, list[Sentence]], judge: Judge, seed: int, show: bool) -> None:
    by_group, by_kind = defaultdict(list), defaultdict(list)
    for group, sentences in groups.items():
        for kind, altered, original in alter(sentences, seed):
            is_caught = judge(altered, original.passage) is not True
            by_group[group].append(is_caught)
            by_kind[kind].append(is_caught)
            if show and not is_caught:
                print(f"  missed ({kind}): {altered}\n    was: {original.text}")
    for label, flags in (*by_group.items(), *by_kind.items()):
        print(f"  {label:28} {share(flags)}")
    print(f"  {'all':28} {share([flag for flags in by_group.values() for flag in flags])}")


def score_faithful(data: Path, judge: Judge) -> list[Sentence]:
    """Returns the sentences that passed."""
    verdicts = [(row, passage, judge(row["claim"], passage)) for row, passage in faithful(data)]
    for part in ("tuning", "held-out", "all"):
        rows = [(row, verdict) for row, _, verdict in verdicts if part in (row["part"], "all")]
        same = [verdict is True for row, verdict in rows if row["file"].startswith(row["language"])]
        other = [verdict is True for row, verdict in rows if not row["file"].startswith(row["language"])]
        vetoed = [verdict is False for _, verdict in rows]
        print(f"  {part:9} vetoed {share(vetoed)}  passed {share(same)}  translated, passed {share(other)}")
    return [Sentence(row["claim"], passage, row["language"]) for row, passage, verdict in verdicts if verdict]


def score_labelled(path: Path, judge: Judge, every: int) -> None:
    rows = read_lines(path)[::every]
    verdicts = [(row["supported"], judge(row["claim"], row["evidence"]) is True) for row in rows]
    right = [accepted for label, accepted in verdicts if label]
    wrong = [accepted for label, accepted in verdicts if not label]
    balanced = (sum(right) / len(right) + 1 - sum(wrong) / len(wrong)) / 2
    print(
        f"  {path.stem:10} balanced accuracy {balanced:.1%}  accepted: supported {share(right)}"
        f"  unsupported {share(wrong)}"
    )


def time_report(data: Path) -> None:
    """Runs first, so that nothing is cached. Each sentence is checked against its passage and two others."""
    rows = list(faithful(data))[:200]
    start, cpu = time.perf_counter(), time.process_time()
    for place, (row, passage) in enumerate(rows):
        check_claim(row["claim"], [rows[place - 20][1], passage, rows[place - 40][1]])
    print(f"200 sentences by code: {time.perf_counter() - start:.2f} s ({time.process_time() - cpu:.2f} s of CPU)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path(__file__).parents[2] / "shared" / "data")
    parser.add_argument("--seed", type=int, default=1, help="chooses the alterations")
    parser.add_argument("--show", action="store_true", help="print the alterations that were missed")
    parser.add_argument("--model", help="score code and this grader together, on the labelled claims only")
    parser.add_argument("--every", type=int, default=1, help="take one labelled claim in this many")
    options = parser.parse_args()

    time_report(options.data)
    print("Claims labelled by people (WiCE with oracle retrieval, Factcheck-GPT, esXNLI)")
    with TemporaryDirectory() as home:
        judge = with_grader(options.model, home) if options.model else by_code
        for name in ("wice", "factcheck", "es"):
            score_labelled(options.data / "claims" / f"{name}.jsonl", judge, options.every)
    if options.model:
        return
    print("Faithful sentences (model-labelled)")
    passed = score_faithful(options.data, judge)
    print("Real sentences with one thing altered: not supported")
    score_alterations(real_sentences(options.data), judge, options.seed, options.show)
    print("Faithful sentences that passed, then had one thing altered: not supported")
    score_alterations({"paraphrases": passed}, judge, options.seed, options.show)


if __name__ == "__main__":
    main()
