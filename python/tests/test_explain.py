"""A function as the black box."""

import itertools
import json
import pickle
import random
import shutil
import threading
from pathlib import Path

import pytest
from boxes import KNOBS, MASKED, Broken, masked

import boolsect


def holds(dnf, on):
    return any(all((knob in on) == value for knob, value in term.items()) for term in dnf)


@pytest.mark.parametrize("seed", range(5))
def test_the_formula_agrees_with_the_function_everywhere(seed):
    rng, knobs = random.Random(seed), list("abcdefgh")
    planted = [{k: rng.random() < 0.7 for k in rng.sample(knobs, 3)} for _ in range(2)]
    calls = []
    result = boolsect.explain(lambda on: calls.append(on) or holds(planted, on), knobs, seed=seed)
    assert (result.status, result.runs) == ("explained", len(calls))
    assert [run.on for run in result.search.history] == calls
    for bits in itertools.product([0, 1], repeat=len(knobs)):
        on = set(itertools.compress(knobs, bits))
        assert holds(result.fails_when, on) == holds(planted, on)
    assert not list(Path().iterdir())


def test_a_result_prints_pickles_and_is_json():
    result = boolsect.explain(lambda on: "<b>" in on and "c" not in on, ["a", "<b>", "c"])
    assert str(result.fails_when) in repr(result)
    assert "&lt;b&gt;" in result._repr_html_()
    assert "&amp;lt;b&amp;gt;" in result.search._repr_html_()
    assert json.loads(json.dumps(result.to_dict()))["fails_when"] == [{"<b>": True, "c": False}]
    copy = pickle.loads(pickle.dumps(result))
    assert (repr(copy), str(copy.fails_when)) == (repr(result), str(result.fails_when))
    assert result.to_dict().keys() == boolsect.Explanation.__annotations__.keys() - {"search"}


def test_a_configuration_is_an_ordered_set_with_choices():
    search = boolsect.Search(["z", "y", "x"], choices={"o": ["1", "2"]}, failing=["x", "z", "o=2"])
    original = search.ask().on
    for on in original, pickle.loads(pickle.dumps(original)):
        assert (list(on), len(on), on.choices) == (["z", "x", "o=2"], 3, {"o": "2"})
        assert on == {"x", "z", "o=2"} and {"x", "z"} <= on and on & {"x", "y"} == {"x"}
        assert on.issuperset("xz") and not on.issubset("xz") and "y" not in on and 3 not in on
        assert {frozenset(on): "found"}[on] == "found"


def test_choices_constraints_and_untestable_runs_combine():
    Path("rules.cnf").write_text("c 1 k1\nc 2 k2\np cnf 2 1\n-1 -2 0\n")

    def fails(on):
        assert "k0" in on and not on.issuperset(["k1", "k2"])
        return None if "k9" in on else "k3" in on and on.choices["level"] != "0"

    choices = {"level": ["0", "1", "2"]}
    result = boolsect.explain(
        fails, KNOBS[:12], choices=choices, require="k0", require_dimacs="rules.cnf"
    )
    assert result.fails_when == [{"k3": True, "level": ["1", "2"]}]
    assert result.untestable_when == [{"k9": True}]


def test_known_configurations_from_lists_and_files():
    Path("knobs").write_bytes("\r\n".join(KNOBS).encode("utf-8-sig"))
    Path("bad").write_text("k1\nk3\nk4\nk8\n")
    result = boolsect.explain(
        masked, Path("knobs"), failing=Path("bad"), passing=[], between=True, monotone=True
    )
    assert (result.fails_when, result.proved) == ([{"k3": True}], True)
    assert result.fixes[0]["changes"] == {"k3": False}
    assert all(run.on <= {"k1", "k3", "k4", "k8"} for run in result.search.history)


def test_an_empty_list_of_known_failures_is_none():
    for choices in {}, {"o": ["1", "2"]}:
        plain = boolsect.explain(masked, KNOBS, choices=choices)
        empty = boolsect.explain(masked, KNOBS, choices=choices, failing=[])
        assert empty.to_dict() == plain.to_dict()
    assert not boolsect.Search(KNOBS, failing=[[]]).ask().on


def test_a_flaky_failure_is_explained_with_its_rate():
    rng = random.Random(0)
    result = boolsect.explain(lambda on: masked(on) and rng.random() < 0.5, KNOBS, flaky=True)
    assert result.fails_when == MASKED and 0.25 < result.flakiness["rate"] < 0.75


def test_an_exception_arrives_as_itself_and_the_search_goes_on():
    error, calls = Broken("oops"), []

    def fails(on):
        if len(calls) == 7:
            raise error
        calls.append(on)
        return masked(on)

    with pytest.raises(Broken) as caught:
        boolsect.explain(fails, KNOBS)
    assert caught.value is error and caught.traceback[-1].name == "fails"
    assert pickle.loads(pickle.dumps(error)).args == ("oops",)
    search = error.boolsect_search
    assert (search.result().status, search.result().runs) == ("incomplete", 7)
    assert search.run(masked).fails_when == MASKED
    assert [run.on for run in search.history[:7]] == calls


def test_progress_is_told_of_each_run_and_can_stop_the_search():
    seen = []
    result = boolsect.explain(masked, KNOBS, progress=seen.append)
    assert [progress.runs for progress in seen] == list(range(1, result.runs + 1))
    assert str(seen[-1]) == f"{result.runs} runs; done; found k3 & !k17"

    search = boolsect.Search(KNOBS)
    with pytest.raises(RuntimeError, match="while it is running"):
        search.run(masked, progress=lambda _: search.result())
    assert len(search.history) == 1


def test_a_journal_is_resumed_and_rechecked():
    first = boolsect.explain(masked, KNOBS, max_runs=6, journal="kept")
    assert (first.status, first.runs, first.journal) == ("incomplete", 6, "kept")
    calls = []
    result = boolsect.resume("kept", lambda on: calls.append(on) or masked(on), max_runs=500)
    assert (result.fails_when, result.runs) == (MASKED, 6 + len(calls))
    search = boolsect.Search.open("kept")
    assert search.recheck(masked).causes[0]["fate"] == "still-fails"
    assert search.recheck(lambda on: False).all_gone


def test_ask_and_tell_from_several_threads():
    search = boolsect.Search(KNOBS)

    def work():
        while trial := search.ask():
            search.tell(trial, masked(trial.on))

    threads = [threading.Thread(target=work) for _ in range(4)]
    for action in threading.Thread.start, threading.Thread.join:
        for thread in threads:
            action(thread)
    assert search.ask() is None and search.done
    assert search.result().fails_when == MASKED


def test_misuse_of_ask_and_tell_changes_nothing():
    search = boolsect.Search(KNOBS)
    first, second = search.ask(), search.ask()
    with pytest.raises(TypeError, match="not 0"):
        search.tell(first, 0)
    search.tell(first, not masked(first.on))
    search.cancel(second)
    for trial in first, second, 99:
        with pytest.raises(boolsect.Error, match="never asked for, or is already answered"):
            search.tell(trial, True)
    assert search.undo() and not search.undo()
    for trial in search:
        search.tell(trial.number, masked(trial.on))
    assert search.result().fails_when == MASKED
    with pytest.raises(RuntimeError, match="told or cancelled"):
        list(boolsect.Search(["a"], deterministic=True))


def test_a_variable_that_is_no_knob_is_warned_of():
    Path("model.cnf").write_text("c 1 k1 bool\nc 2 typo bool\np cnf 2 1\n-1 2 0\n")
    with pytest.warns(UserWarning, match=r"model\.cnf: no knob stands for 1 variable.*`typo`"):
        boolsect.dry_run(masked, KNOBS, require_dimacs="model.cnf")


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"knobs": "abc"}, TypeError, "not the one string"),
        ({"knobs": range(3)}, TypeError, "convert them with str"),
        ({"knobs": []}, boolsect.Error, "no knobs"),
        ({"knobs": ["a", "a"]}, boolsect.Error, "two knobs"),
        ({"knobs": Path("missing")}, FileNotFoundError, "missing"),
        ({"failing": ["nope"]}, boolsect.Error, "`nope` is no knob"),
        ({"require": ["k1", "!k1"]}, boolsect.Error, "no configuration meets"),
        ({"flaky": True, "deterministic": True}, boolsect.Error, "both"),
        ({"between": True}, boolsect.Error, "`between` needs `failing` and `passing`"),
        ({"deterministic": "no"}, TypeError, "deterministic must be True or False"),
        ({"depth": "4"}, TypeError, "^depth: "),
        ({"seed": -1}, boolsect.Error, "^seed: "),
        ({"confidence": 99}, boolsect.Error, "confidence"),
        ({"jobs": 0}, boolsect.Error, "jobs"),
        ({"jobs": 1025}, boolsect.Error, "1 to 1024"),
        ({"timeout": 3}, TypeError, "give it to Command"),
        ({"fails": ["make", "{}"]}, TypeError, "a function or a Command"),
        ({"fails": lambda on: ["yes"]}, TypeError, r"not \['yes'\]"),
    ],
)
def test_bad_input_is_refused_by_name(arguments, error, message):
    with pytest.raises(error, match=message):
        boolsect.explain(**{"fails": masked, "knobs": KNOBS, **arguments})


def test_a_function_may_delete_the_journal():
    def fails(on):
        shutil.rmtree("journal", ignore_errors=True)
        return masked(on)

    with boolsect.Search(KNOBS, journal="journal", max_runs=5) as search:
        for trial in search:
            search.tell(trial, fails(trial.on))
    runs = boolsect.resume("journal", fails, max_runs=500).runs
    assert len(boolsect.Search.open("journal").history) == runs > 5
