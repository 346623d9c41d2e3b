"""Streams, from iterables and from files."""

import json
import random
import subprocess
import sys
from pathlib import Path

import pytest
from boxes import Broken

import boolsect

RULES = [{"w1": True, "w2": False}, {"w3": True, "w4": True}]


def rows(count):
    rng = random.Random(0)
    for _ in range(count):
        names = [f"w{i}" for i in range(40) if rng.random() < 0.3]
        yield names, ("w1" in names and "w2" not in names) or ("w3" in names and "w4" in names)


def test_rows_one_by_one_in_bulk_and_from_a_file_give_what_the_command_gives():
    data = list(rows(8000))
    Path("rows.vw").write_text("".join(f"{int(y)} | {' '.join(x)}\n" for x, y in data))
    command = [
        sys.executable,
        "-m",
        "boolsect",
        "stream",
        "rows.vw",
        "--json",
        "--predictions",
        "p",
    ]
    expected = json.loads(subprocess.check_output(command))
    predictions = [line == "1" for line in Path("p").read_text().split()]

    singly, bulk, from_file = boolsect.Stream(), boolsect.Stream(), boolsect.Stream()
    assert [singly.learn(*row) for row in data] == predictions
    assert bulk.predictions(data) == from_file.predictions("rows.vw") == predictions
    assert singly.report().to_dict() == bulk.report().to_dict() == expected
    rules = boolsect.stream(Path("rows.vw")).rules
    assert sorted(rules, key=str) == RULES
    assert sorted(str(rules).split(" | ")) == ["w1 & !w2", "w3 & w4"]


def test_an_exception_keeps_and_saves_the_rows_before_it():
    def source():
        yield from rows(3000)
        raise Broken

    with pytest.raises(Broken) as caught:
        boolsect.stream(source(), save="model")
    assert caught.value.boolsect_stream.report().rows == 3000
    model = boolsect.Stream(load="model", predict_only=True)
    assert model.predict({"w1"}) and not model.predict({"w1", "w2"})


@pytest.mark.parametrize("row", [("abc", 1), ({"a": 0}, 1), (["a"], 2), (["a", 3], 1), ["a"]])
def test_what_is_no_row_is_refused_whole(row):
    model = boolsect.Stream()
    with pytest.raises(TypeError):
        model.feed([(["a"], -1), row])
    assert model.report().rows == 1


def test_bad_files_are_refused_by_name():
    with pytest.raises(FileNotFoundError, match="missing"):
        boolsect.stream("missing")
    Path("rows.csv").write_text("a,broke\n1,yes\n0,perhaps\n")
    with pytest.raises(boolsect.Error, match=r"rows\.csv: line 3"):
        boolsect.stream("rows.csv", label="broke")
    assert boolsect.stream("rows.csv", label="broke", skip_malformed=True).skipped == 1


def test_a_saved_model_is_replaced_only_on_request():
    boolsect.stream(rows(30), save="model")
    with pytest.raises(boolsect.Error, match="already holds a model"):
        boolsect.stream(rows(5), save="model")
    assert boolsect.stream(rows(5), load="model", save="model").to_dict()["rows_learned"] == 35
    boolsect.stream(rows(5), save="model", replace=True)
    assert boolsect.Stream(load="model").report().to_dict()["rows_learned"] == 5


def test_the_memory_cap_has_the_commands_range():
    with pytest.raises(boolsect.Error, match="from 48 to 4096 MiB"):
        boolsect.Stream(memory=40 << 20)
    assert boolsect.stream(rows(5), memory=48 << 20).rows == 5


def test_numbers_in_names_and_in_a_table_without_a_header_give_thresholds():
    times = [i * 389 % 1000 for i in range(1000)]
    report = boolsect.stream(([f"ms={ms}"], ms > 500) for ms in times)
    assert (str(report.rules), report.rules) == ("ms > 500", [{"ms > 500": True}])
    assert report.model.predict(["ms=1e4"])
    Path("rows.csv").write_text("".join(f"x,{ms},{'ok' if ms > 500 else ms}\n" for ms in times))
    report = boolsect.stream("rows.csv", no_header=True, label=3, ignore=1, negative="ok")
    assert str(report.rules) == "col2 <= 500"


def test_messages_name_keywords_and_leave_quotations_alone():
    Path("rows.csv").write_text("a,b\n1,make --force\n1,yes\n")
    with pytest.raises(boolsect.Error, match=r"with `label`; .* give `no_header`"):
        boolsect.stream("rows.csv")
    report = boolsect.stream("rows.csv", label="b", skip_malformed=True, save="model")
    assert '"make --force"' in str(report) and "with `positive`" in report.first_skipped[0]
    with pytest.raises(boolsect.Error, match="with `load`, or start afresh with `replace`"):
        boolsect.Stream(save="model")
