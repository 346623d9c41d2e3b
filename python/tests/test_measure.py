"""Dimensions and plans."""

from pathlib import Path

import pytest

import boolsect

FAULTS = {
    "psu": {"fan": False, "beeps": 0},
    "ram, <bank 1>": {"fan": True, "beeps": 3},
    "disk": {"fan": True, "beeps": 0},
}


def test_a_plan_identifies_each_candidate_however_the_table_is_given():
    Path("faults.csv").write_text("fault;fan;beeps\npsu;False;0\nram, <bank 1>;True;3\ndisk;True;0")
    rows = [["fault", "fan", "beeps"], *([name, *row.values()] for name, row in FAULTS.items())]
    for table in FAULTS, rows, "faults.csv":
        plan = boolsect.plan(table)
        assert (plan.depth, plan.optimal) == (2, True)
        for name, results in FAULTS.items():
            step = plan.tree
            while "test" in step:
                step = step["outcomes"][str(results[step["test"]])]
            assert step == {"candidates": [name]}
    assert "<svg" in plan._repr_html_() and "<bank" not in plan._repr_html_()
    assert plan.dot().startswith("digraph")


def test_a_plan_finds_a_columns_value_by_thresholds_at_the_least_cost():
    cases = {
        i: {"heat": 20 + i, "smoke": i >= 12, "state": "fire" if i >= 12 else "ok"}
        for i in range(16)
    }
    plan = boolsect.plan(cases, identify="state", costs={"smoke": 2.5})
    leaves = {"yes": {"candidates": ["ok"]}, "no": {"candidates": ["fire"]}}
    assert (plan.cost, plan.tree) == (1, {"test": "heat", "at_most": 31.5, "outcomes": leaves})
    assert (
        len(boolsect.plan(cases, identify=4, exact="heat", ignore=["smoke"]).tree["outcomes"]) == 16
    )
    cases[3]["heat"] = float("nan")
    plan = boolsect.plan(cases, identify="state", costs={"smoke": 2.5})
    assert (plan.cost, plan.tree["test"], plan.optimal) == (2.5, "smoke", True)


def test_weights_put_the_likely_candidate_first():
    rows = [["name", "a", "b", "c", "p"], ["w", 1, 0, 1, 7], ["x", 0, 1, 1, 1]]
    rows += [["y", 0, 1, 0, 1], ["z", 0, 0, 0, 1]]
    plan = boolsect.plan(rows, weights="p")
    assert (plan.tree["test"], plan.depth, plan.expected_cost) == ("a", 3, pytest.approx(1.5))
    assert boolsect.plan(rows, ignore=["p"], average=True).expected_cost == 2


def test_messages_about_a_table_name_keywords():
    for rows, keyword in [
        ([["a", 1], [0, 1], [1, 0]], "`header=False`"),
        ([["name", "a"], ["x", 1], ["y", 0], ["z", None]], '`blank="no"`'),
        ([["pest", "a"], *([pest, 1] for pest in "aabbccdd"), ["a", 0]], "`identify=1`"),
    ]:
        with pytest.raises(boolsect.Error) as error:
            boolsect.plan(rows)
        assert keyword in str(error.value) and "--" not in str(error.value)
    notes = boolsect.plan([["name", "a"], ["x", 1], ["y", 0], ["y", "?"]]).notes
    assert "`literal=True`" in str(notes) and "--" not in str(notes)


def test_a_plan_may_be_deeper_than_pythons_stack():
    size = 1100
    assert boolsect.plan([int(i == j) for j in range(size)] for i in range(size)).depth == size - 1


def test_dimensions_of_singletons_however_they_are_given():
    Path("class.txt").write_text("1000\n0100\n0010\n0001\n")
    tables = [[int(i == j) for j in range(4)] for i in range(4)]
    for arguments in ("singletons", 2), (Path("class.txt"),), (tables,):
        found = boolsect.dims(*arguments)
        assert (found.vc, found.teaching, found.littlestone) == (1, 1, 1)
        assert found.protocols["membership"]["lc"] == 3
    assert found.verify() and len(repr(found.witnessed())) > len(repr(found))


def test_hypotheses_protocols_and_closure():
    Path("halves").write_text("left: 00**, 1***, *1**\nfirst: 0***, 1***\nthird: **0*, **1*\n")
    protocols = ["equivalence", Path("halves")]
    proper = boolsect.dims("singletons", 2, protocols=protocols, only="lc")
    assert proper.protocols == {"equivalence": {"lc": 3}, "halves": {"lc": 2}}
    wider = ["1000", "0100", "0010", "0001", "0000"]
    improper = boolsect.dims("singletons", 2, hypotheses=wider, protocols="equivalence")
    assert improper.protocols["equivalence"]["lc"] == 1
    closed = boolsect.dims("singletons", 2, close=True, only="vc").concepts
    assert "0000" in closed
    assert boolsect.closedness(closed).to_dict() != boolsect.closedness("singletons", 2).to_dict()


def test_bad_input_is_refused_by_name():
    with pytest.raises(boolsect.Error, match="the truth tables: line 2"):
        boolsect.dims(["01", "0x"])
    with pytest.raises(boolsect.Error, match="no class is called"):
        boolsect.dims("nonsense", 2)
    with pytest.raises(boolsect.Error, match="time_limit"):
        boolsect.plan(FAULTS, time_limit=-1)
    with pytest.raises(TypeError, match="list of cells"):
        boolsect.plan(["fan", "beeps"])
