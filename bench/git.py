#!/usr/bin/env python3
"""Times `boolsect git` beside `git bisect run` on a large made-up repository.

    cargo build --release && bench/git.py

The command only notes the time and greps one file, so what is measured is each tool's own work. It
is counted from the start of the first run on, as boolsect must make a checkout before that. Set
TMPDIR to choose the disk.
"""

import argparse
import random
import resource
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

CHECK = 'date +%s.%N >>"$0"; ! grep -q BUG src/0/0.txt'


def git(repo: Path, *args: str, script: bytes | None = None) -> str:
    done = subprocess.run(["git", *args], cwd=repo, input=script, check=True, capture_output=True)
    return done.stdout.decode().strip()


def make(repo: Path, files: int, commits: int, rng: random.Random) -> None:
    """Each commit after the first changes three files. One also breaks the first file."""

    def file(number: int, mark: str) -> str:
        text = "".join(f"line {line} of {number}\n" for line in range(20)) + f"{mark}\n"
        return f"M 644 inline src/{number // 100}/{number}.txt\ndata {len(text)}\n{text}\n"

    script, guilty = [], rng.randrange(1, commits)
    for commit in range(commits):
        script.append(
            f"commit refs/heads/main\ncommitter a <a@example.org> {10**9 + commit} +0000\n"
        )
        script.append("data 7\nA step\n")
        changed = rng.sample(range(1, files), 3) if commit else range(files)
        script += [file(number, f"version {commit}") for number in changed]
        script += [file(0, "BUG")] * (commit == guilty)
    git(repo, "init", "-q", "-b", "main")
    git(repo, "fast-import", "--quiet", script="".join(script).encode())
    git(repo, "reset", "-q", "--hard")


def measure(repo: Path, commands: list[list[str]]) -> tuple[float, ...]:
    """The runs, the seconds before the first of them and from it on, and the CPU seconds of all."""
    log = repo.parent / "times"
    log.unlink(missing_ok=True)
    commands = [*commands[:-1], [*commands[-1], "sh", "-c", CHECK, str(log)]]
    began, before = time.time(), resource.getrusage(resource.RUSAGE_CHILDREN)
    for command in commands:
        subprocess.run(command, cwd=repo, check=True, capture_output=True)
    ended, after = time.time(), resource.getrusage(resource.RUSAGE_CHILDREN)
    times = [float(line) for line in log.read_text().split()]
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return len(times), times[0] - began, ended - times[0], cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--bin", type=Path, default=Path(__file__).parents[1] / "target/release/boolsect"
    )
    parser.add_argument("--files", type=int, default=50_000)
    parser.add_argument("--commits", type=int, default=20_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        repo = Path(folder, "repo")
        repo.mkdir()
        make(repo, args.files, args.commits, random.Random(args.seed))
        good = git(repo, "rev-list", "--max-parents=0", "main")
        ours = [str(args.bin.resolve()), "git", good, "main", "--until"]
        tools = {
            "git bisect run": [["git", "bisect", "start", "main", good], ["git", "bisect", "run"]],
            "boolsect, to the commit": [[*ours, "commit", "--"]],
            "boolsect, to a fix": [[*ours, "fix", "--"]],
        }
        results: dict[str, list[tuple[float, ...]]] = {name: [] for name in tools}
        for _ in range(args.repeats):
            for name, commands in tools.items():
                results[name].append(measure(repo, commands))
                git(repo, "bisect", "reset")
    print(
        f"{'medians':<26}{'runs':>6}{'s before run 1':>16}{'s from run 1':>14}{'CPU s in all':>14}"
    )
    for name, rows in results.items():
        runs, before, after, cpu = map(statistics.median, zip(*rows, strict=True))
        print(f"{name:<26}{runs:6.0f}{before:16.1f}{after:14.1f}{cpu:14.1f}")


if __name__ == "__main__":
    main()
