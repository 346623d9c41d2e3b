"""A command as the black box, and the `boolsect` command that the package installs."""

import json
import os
import signal
import subprocess
import sysconfig
from pathlib import Path

import pytest
from boxes import KNOBS, MASKED, SCRIPT

import boolsect
from boolsect import Command

BOOLSECT = Path(sysconfig.get_path("scripts"), "boolsect")
ARGS = ["sh", "-c", SCRIPT, "sh", "{}"]


def cli(*args, **options):
    return subprocess.run([BOOLSECT, *args], capture_output=True, text=True, **options)


def test_python_and_the_command_give_the_same_answer_and_share_journals():
    Path("knobs").write_text("\n".join(KNOBS))
    ran = cli("run", "--knobs", "knobs", "--json", "--seed", "4", "--", *ARGS)
    result = boolsect.explain(Command(ARGS), KNOBS, seed=4)
    assert result.to_dict() == {**json.loads(ran.stdout), "journal": ".boolsect/2"}
    assert result.fails_when == MASKED
    assert subprocess.run(result.reproduce[0], shell=True).returncode == 3
    assert result.search.output(result.evidence[0]["reproduced_by"]) == b"boom\n"

    assert boolsect.explain(Command(ARGS), KNOBS, max_runs=5).status == "incomplete"
    assert cli("resume", "--max-runs", "9").returncode == 1
    assert boolsect.resume(max_runs=500, jobs=3).fails_when == MASKED
    assert not boolsect.Search.open(1).recheck().all_gone
    assert boolsect.Search.open(1).recheck(Command(["true", "{}"])).all_gone


@pytest.mark.parametrize(
    ("script", "options"),
    [
        ('[ -z "$b" ] || kill -SEGV $$; exit ${a:-0}', {"fail_status": signal.SIGSEGV}),
        ('[ -z "$b" ] || echo "it broke"', {"fail_pattern": "bro+ke"}),
        ('[ -z "$b" ] || exit $((1 + ${a:-0}))', {"any_failure": True}),
        ('[ -z "$b" ] || sleep 60', {"timeout": 1, "on_timeout": "fail"}),
    ],
)
def test_the_failure_sought(script, options):
    command = Command(["sh", "-c", script], env=True, **options)
    result = boolsect.explain(command, ["a", "b"], deterministic=True, jobs=4)
    assert all(run.failed for run in result.search.history if "b" in run.on)
    assert not any(run.failed for run in result.search.history if "b" not in run.on)
    assert result.failed > 0


def test_a_dry_run_spells_the_knobs_and_runs_nothing():
    command = Command(["cc", "--x={}"], on="+{}", off=["-", "{}"], chosen="{value}", join=",")
    dry = boolsect.dry_run(command, ["a", "b"], choices={"o": ["1", "2"]}, failing=["b", "o=2"])
    assert dry.first == "cc --x=-,a,+b,2" and not list(Path().iterdir())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"on_timeout": "fail"}, "`on_timeout` needs a `timeout`"),
        ({"on_timeout": "hang"}, "^on_timeout: .*`cannot-tell`, `fail`, `pass`"),
        ({"timeout": 0}, "^timeout: expected more than 0 seconds"),
        ({"any_failure": True, "fail_status": 3}, "`any_failure` excludes `fail_status`"),
        ({"fail_status": "SIGNOPE"}, "^fail_status: `SIGNOPE` is neither"),
        ({"off": "{}"}, "`on` and `off` would not tell"),
    ],
)
def test_messages_name_keywords_and_not_flags(options, message):
    with pytest.raises(boolsect.Error, match=message):
        boolsect.dry_run(Command(ARGS, **options), KNOBS)


def test_a_depth_that_is_given_stops_the_deepening():
    def deepens(journal):
        lines = map(json.loads, Path(journal, "journal.jsonl").read_text().splitlines())
        return [line["settings"]["deepen"] for line in lines if "settings" in line]

    boolsect.explain(Command(ARGS), KNOBS, max_runs=1, depth=3, journal="given")
    boolsect.explain(Command(ARGS), KNOBS, max_runs=1, journal="later")
    boolsect.resume("later", max_runs=2)
    assert cli("resume", "later", "--depth", "3").returncode == 1
    assert (deepens("given"), deepens("later")) == ([False], [True, True, False])


def test_a_command_that_cannot_start_is_an_error_and_leaves_no_journal():
    with pytest.raises(boolsect.Error, match="cannot start `no-such-program`"):
        boolsect.explain(Command(["no-such-program", "{}"]), KNOBS)
    with pytest.raises(boolsect.Error, match="no journal"):
        boolsect.resume()
    with pytest.raises(TypeError, match="list of strings"):
        boolsect.explain(Command("make {}"), KNOBS)


@pytest.mark.skipif(not Path("/proc/self").exists(), reason="only Linux tells what Python changed")
def test_nothing_of_python_reaches_the_users_command():
    Path("knobs").write_text("a\n")
    script = "env >env; grep SigIgn /proc/self/status >ignored"
    args = "run", "--knobs", "knobs", "--", "sh", "-c", script, "{}"
    assert cli(*args, env={"PATH": os.environ["PATH"]}).returncode == 1
    assert "LC_CTYPE" not in Path("env").read_text()
    ignored = int(Path("ignored").read_text().split()[1], 16)
    assert not ignored & (1 << signal.SIGPIPE - 1 | 1 << signal.SIGXFSZ - 1)
    assert cli("--version").stdout == f"boolsect {boolsect.__version__}\n"
