"""What a crash costs Rumbo and open-deep-research, and their memory. A stand-in is the model: quality is not measured.

    python -m bench.peers [--seed 31] [--only rumbo]

It needs uv and Debian's python3.11-doc. The peer is installed under --folder, where the reports are left.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

from platformdirs import user_cache_path

from bench.peers.services import Bill, Services
from bench.peers.world import World

KILLED_AT = 0.6
"""The share of its own whole time at which each system is killed."""
MODEL, PEER = "gpt-4.1", "open-deep-research"


def commands(name, folder, topic, url):
    """One that makes the report, and one for after a crash. As published, the peer keeps nothing on disk."""
    if name == "rumbo":
        rumbo = Path(sys.executable).with_name("rumbo")
        research = [rumbo, "research", topic, "--model", f"openai:{MODEL}", "--yes", "--out", "report.md"]
        return research, [rumbo, "runs", "resume", "last"]
    place = folder / PEER
    subprocess.run(["uv", "venv", "--quiet", "--allow-existing", place], check=True)
    install = ["uv", "pip", "install", "--quiet", "--compile-bytecode", "--python", place, f"{PEER}==0.0.16", "six"]
    subprocess.run(install, check=True)
    return ([place / "bin/python", Path(__file__).with_name("driver.py"), topic, MODEL, url],) * 2


def environment(services, home):
    closed = services.url  # As a proxy it relays nothing, so nothing leaves for another host.
    return {
        "HOME": str(home),
        "OPENAI_BASE_URL": f"{services.url}/v1",
        "OPENAI_API_KEY": "none",
        "TAVILY_API_KEY": "none",
        "LANGSMITH_TRACING": "false",
        "RUMBO_TZ": "UTC",
        "RUMBO_SEARCH": "searxng",
        "RUMBO_SEARXNG_URL": services.url,
        "RUMBO_FETCH_ALLOW": ",".join(services.sites),
        "HTTP_PROXY": closed,
        "HTTPS_PROXY": closed,
        "NO_PROXY": "127.0.0.1",
    }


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


def measure(name, services, topic, folder):
    research, after_a_crash = commands(name, folder, topic, services.url)

    def afresh(purpose):
        home = folder / purpose / name
        shutil.rmtree(home, ignore_errors=True)
        home.mkdir(parents=True)
        services.bill = Bill()
        return environment(services, home)

    seconds, memory = run(research, afresh("reports"))
    whole, variables = services.bill, afresh("killed")
    run(research, variables, killed_after=KILLED_AT * seconds)
    run(after_a_crash, variables)
    again = services.bill.tokens - whole.tokens
    return {"calls": whole.calls, "tokens": whole.tokens, "paid again": again, "seconds": seconds, "peak MB": memory}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=31)
    parser.add_argument("--only", nargs="+", choices=["rumbo", PEER], default=["rumbo", PEER])
    parser.add_argument("--manual", type=Path, default=Path("/usr/share/doc/python3.11/html"))
    parser.add_argument("--folder", type=Path, default=user_cache_path("rumbo-peers"))
    options = parser.parse_args()
    world = World(options.manual, options.seed)
    services = Services(world)
    for name in options.only:
        figures = measure(name, services, world.topic, options.folder.absolute())
        print(name, json.dumps({key: round(value) for key, value in figures.items()}), flush=True)


if __name__ == "__main__":
    main()
