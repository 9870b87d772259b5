"""Runs Rumbo beside open-deep-research and gpt-researcher. It measures cost and evidence, not the prose.

    python -m bench.peers [--seeds 31 32 33] [--only rumbo graph] [--no-kill]
    python -m bench.peers --model gpt-4.1 --topics ../shared/data/topics/topics.jsonl --limit 3

It needs uv and Debian's python3.11-doc. With --model it needs OPENAI_API_KEY and TAVILY_API_KEY instead, and spends
money. Every report is left under --folder, to be read.
"""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

from platformdirs import user_cache_path

from bench.peers.services import Bill, RelayedServices, StandInServices
from bench.peers.systems import SYSTEMS, environment, install, tokenizer_files
from bench.peers.world import World

KILLED_AT = 0.6
"""The share of its own whole time at which each system is killed, on the first seed."""
PAIRS = [("rumbo", "graph"), ("rumbo", "researcher"), ("deep", "supervisor")]


def run(command, variables, killed_after=None):
    """Seconds on the clock, and the process's peak MB."""
    home = Path(variables["HOME"])
    with (home / "output").open("w") as output, (home / "errors").open("w") as errors:
        began = time.perf_counter()
        process = subprocess.Popen(command, env=variables, cwd=home, stdout=output, stderr=errors)
        peak = 0
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text()
            peak = max([peak, *map(int, re.findall(r"VmHWM:\s*(\d+)", status))])
            if killed_after and time.perf_counter() - began > killed_after:
                process.kill()
            time.sleep(0.02)
    if process.returncode and not killed_after:
        sys.exit(f"It failed. See {home / 'errors'} and {home / 'output'}.")
    return time.perf_counter() - began, peak / 1024


def measure(name, case, services, topic, options):
    system, folder = SYSTEMS[name], options.folder
    arguments = folder, topic, options.model or "gpt-4.1", services.url

    def afresh(purpose):
        home = folder / purpose / f"{case}-{name}"
        shutil.rmtree(home, ignore_errors=True)
        home.mkdir(parents=True)
        services.bill = Bill()
        return environment(folder, services, arguments[2], str(home))

    variables = afresh("reports")
    seconds, memory = run(system.command(*arguments), variables)
    bill = services.bill
    figures = {
        "calls": bill.calls,
        "in": bill.input_tokens,
        "out": bill.output_tokens,
        "seconds": seconds,
        "MB": memory,
    }
    figures |= {"embedded": bill.embedded_tokens} | ({} if options.model else {"facts": len(bill.facts)})
    if system.package == "rumbo":
        result = json.loads(Path(variables["HOME"], "output").read_text())
        figures["estimate %"] = 100 * (result["estimate"]["tokens"] / bill.tokens - 1)
    if options.kill and not options.model and case == options.seeds[0]:
        variables = afresh("killed")
        run(system.command(*arguments), variables, killed_after=KILLED_AT * seconds)
        run(system.after_a_crash(*arguments), variables)
        figures["paid again"] = services.bill.tokens - bill.tokens
    print(case, name, json.dumps({key: round(value, 1) for key, value in figures.items()}), file=sys.stderr)
    return figures


def cases(options):
    """Each case's name, its services and its topic."""
    os.environ["TIKTOKEN_CACHE_DIR"] = tokenizer_files(options.folder)
    import tiktoken

    tokenizer = tiktoken.get_encoding("o200k_base")
    if options.model:
        for row in map(json.loads, options.topics.read_text(encoding="utf-8").splitlines()[: options.limit]):
            yield row["id"], RelayedServices(tokenizer), row["prompt"]
    else:
        for seed in options.seeds:
            world = World(options.manual, seed)
            yield seed, StandInServices(tokenizer, world), world.topic


def show(results, sizes):
    means = {
        name: {key: statistics.mean(row[key] for row in rows if key in row) for key in rows[0]}
        for name, rows in results.items()
    }
    columns = list(dict.fromkeys(key for figures in means.values() for key in figures))
    print(f"{'':38}" + "".join(f"{column:>12}" for column in [*columns, "install MB"]))
    for name, figures in means.items():
        cells = [*(figures.get(column) for column in columns), sizes[SYSTEMS[name].package]]
        print(f"{SYSTEMS[name].label:38}" + "".join(" " * 12 if cell is None else f"{cell:12,.1f}" for cell in cells))
    for ours, peer in PAIRS:
        if ours in means and peer in means:
            ratios = [
                f"{key} {means[ours][key] / means[peer][key]:.2f}"
                for key in ("in", "seconds", "facts")
                if key in columns
            ]
            print(f"{SYSTEMS[ours].label} / {SYSTEMS[peer].label}: {', '.join(ratios)}")
    print("These figures measure cost and evidence, not the quality of the prose.")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=int, nargs="+", default=[31, 32, 33])
    parser.add_argument("--only", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))
    parser.add_argument("--no-kill", dest="kill", action="store_false")
    parser.add_argument("--manual", type=Path, default=Path("/usr/share/doc/python3.11/html"))
    parser.add_argument("--folder", type=Path, default=user_cache_path("rumbo-peers"))
    parser.add_argument("--model", help="a real model's name at OPENAI_BASE_URL")
    parser.add_argument("--topics", type=Path, help='one {"id", "prompt"} a line')
    parser.add_argument("--limit", type=int, default=3)
    options = parser.parse_args()
    if options.model and not (options.topics and {"OPENAI_API_KEY", "TAVILY_API_KEY"} <= os.environ.keys()):
        parser.error("--model needs --topics, OPENAI_API_KEY and TAVILY_API_KEY")
    options.folder = options.folder.absolute()
    sizes = install(options.folder)
    results = {name: [] for name in options.only}
    for case, services, topic in cases(options):
        for name, rows in results.items():
            rows.append(measure(name, case, services, topic, options))
    show(results, sizes)


if __name__ == "__main__":
    main()
