"""`boolsect.git`, on a small repository."""

import subprocess
import sys
from pathlib import Path

import pytest

import boolsect

# It imports the module, so that Python compiles it and keeps that for the next run.
CHECK = boolsect.Command([sys.executable, "-E", "-S", "-c", "import m; assert m.b == 0"])


def git(*args: str) -> str:
    settings = ["-c", "user.name=a", "-c", "user.email=a@example.org", "-c", "commit.gpgSign=false"]
    return subprocess.check_output(["git", *settings, *args], text=True).strip()


def commit(a: int, b: int) -> str:
    Path("m.py").write_text(f"a = {a}\n\nb = {b}\n")
    git("add", "m.py")
    git("commit", "-qm", "A change")
    return git("rev-parse", "HEAD")


def test_it_finds_the_commit_and_a_fix_though_every_version_has_the_same_length():
    git("init", "-q")
    history = [commit(a, int(a >= 3)) for a in range(6)]
    first = boolsect.git(CHECK, history[0], until="commit")
    assert (first.status, first.first_bad, first.fix_patch) == ("isolated", [history[3]], None)

    result = boolsect.resume(until="fix")
    assert result.commits == [history[3]] and result.flakiness is None
    assert result.culprits[0]["when"] == {"m.py:3": True}
    assert not result.search.recheck().all_gone
    git("apply", result.fix_patch)
    assert Path("m.py").read_text() == "a = 5\n\nb = 0\n"
    assert result.search.recheck().all_gone


def test_bad_input_is_refused():
    git("init", "-q")
    commit(0, 0)
    with pytest.raises(boolsect.Error, match="no commit `v1`"):
        boolsect.git(CHECK, "v1")
    with pytest.raises(TypeError, match="takes no 'env'"):
        boolsect.git(boolsect.Command(["true"], env=True))
