"""`boolsect pytest`, on small suites of its own. It is tested here, where there is a pytest."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import boolsect

PYTEST = [sys.executable, "-m", "pytest"]


@pytest.fixture(autouse=True)
def quick_to_start(monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")


def write(**modules):
    for name, lines in {"state": ["dirt = set()"], **modules}.items():
        imports = [] if name == "state" else ["import pytest", "from state import dirt"]
        Path(f"{name}.py").write_text("\n".join([*imports, *lines]))


def search(victim, **options):
    return boolsect.pytest(victim, pytest=PYTEST, deterministic=True, **options)


def blamed(result):
    assert result.status == "isolated", result
    return [list(culprit["when"]) for culprit in result.culprits]


def paste(line):
    return subprocess.run(line, shell=True, capture_output=True, text=True).stdout


def test_the_command_finds_a_pair_in_a_log_whatever_shuffles_or_fails():
    write(
        conftest=["def pytest_collection_modifyitems(items): items.sort(key=lambda i: i.name)"],
        test_a=[
            "def test_z(): dirt.add(1); assert False",
            "def test_victim(): assert 2 not in dirt",
        ],
        test_b=["def test_y(): dirt.update(n + 1 for n in set(dirt))"],
    )
    tests = ["test_a.py::test_z", "test_b.py::test_y", "test_a.py::test_victim"]
    Path("log").write_text("".join(f"[gw1] [ 50%] FAILED {test} \n" for test in tests))
    command = [sys.executable, "-m", "boolsect", "pytest", "test_victim", "--order=log", "--json"]
    options = ["--deterministic", "--pytest", " ".join(PYTEST), "--", "-x"]
    answer = json.loads(subprocess.run([*command, *options], capture_output=True).stdout)
    assert [list(culprit["when"]) for culprit in answer["culprits"]] == [tests[:2]]
    assert "FAILED test_a.py::test_victim" in paste(answer["commands"][0])


def test_an_import_pollutes_and_recheck_sees_the_fix():
    write(
        test_a=["def test_victim(): assert not dirt"], test_z=["dirt.add(1)", "def test_z(): pass"]
    )
    result = search("test_a.py::test_victim")
    assert not Path(".pytest_cache").exists()
    assert blamed(result) == [["import test_z.py"]]
    assert result.commands[0].endswith("-m pytest test_a.py::test_victim test_z.py")
    write(test_z=[])
    assert result.search.recheck().all_gone


def test_an_order_is_found_in_which_a_later_test_comes_after_its_cleaner():
    write(
        test_a=[
            "@pytest.mark.parametrize('n', [0, 1])",
            "def test_victim(n): assert n not in dirt",
            "def test_soil(): dirt.add(1)",
            "def test_clean(): dirt.clear()",
        ]
    )
    result = search("test_victim")
    assert blamed(result) == [["test_a.py::test_soil"]]
    assert "assert 1 not in {1}" in str(result)


def test_a_test_that_fails_alone_needs_another():
    write(test_a=["def test_set(): dirt.add(1)", "def test_brittle(): assert dirt"])
    result = search("test_brittle")
    assert blamed(result) == [["test_a.py::test_set"]] and result.brittle
    assert not result.search.recheck().all_gone


def test_what_cannot_be_searched_says_why():
    write(test_a=["def test_one(): pytest.skip()", "def test_two(): pass"])
    assert "was skipped" in search("test_one").stopped
    with pytest.raises(boolsect.Error, match=r"names are like `test_a\.py::test_one`"):
        search("test_three")
