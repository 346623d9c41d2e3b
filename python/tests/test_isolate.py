"""The culprit, the fix, symptoms, and the failures that are no plain formula."""

import random

import pytest

import boolsect

KNOBS = [f"k{i}" for i in range(100)]


def test_a_function_names_its_symptoms():
    def fails(on):
        if "k40" in on and "k9" not in on:
            return "no such name"
        return "totals differ" if "k40" in on else False

    result = boolsect.explain(fails, failing=KNOBS, passing=[], until="fix")
    (culprit,) = result.culprits
    assert (result.status, culprit["symptom"]) == ("isolated", "totals differ")
    assert (culprit["when"], culprit["needs"]) == ({"k40": True}, {"k9": True})
    assert result.fixes[0]["changes"] == {"k40": False}

    result.search.amend(until="formula")
    assert str(result.search.run(fails).fails_when) == "k40"
    with pytest.raises(TypeError, match="cannot be empty"):
        boolsect.explain(lambda on: "", KNOBS)


def test_a_range_of_values():
    result = boolsect.explain(
        lambda on: int(on.choices["size"]) > 700 and "a" in on,
        ["a", "b"],
        ordered={"size": range(1, 5000)},
    )
    assert (result.status, str(result.fails_when)) == ("explained", "a & size >= 701")


def test_an_order():
    def fails(on):
        return list(on).index("k70") < list(on).index("k12")

    result = boolsect.explain(fails, failing=KNOBS[::-1], passing=KNOBS, reorder=True)
    assert (result.status, result.order) == ("isolated", [["k70", "k12"]])


def test_a_count():
    result = boolsect.explain(lambda on: len(on) > 64, KNOBS)
    assert result.threshold == {"at_least": 65, "of": KNOBS}


def test_a_number():
    rng = random.Random(1)

    def speed(on):
        return rng.gauss(100, 2) / (2 if "k5" in on else 1)

    result = boolsect.explain(speed, KNOBS, metric="value", less_is_worse=True)
    (effect,) = result.effects
    assert effect["when"] == {"k5": True}
    assert effect["factor"] == pytest.approx(0.5, rel=0.05)
