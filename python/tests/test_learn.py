"""Learning from expressions, files, functions and teachers."""

import itertools
from pathlib import Path

import pytest
from boxes import Broken

import boolsect

NAMES = list("abcde")
POINTS = [set(on) for size in range(6) for on in itertools.combinations(NAMES, size)]


def target(on):
    return ("a" in on and "b" not in on) or ("c" in on and "d" in on)


def assert_is_target(result):
    assert result.status == "learned"
    for on in POINTS:
        terms = result.formula
        assert any(all((v in on) == b for v, b in term.items()) for term in terms) == target(on)


class BruteForce(boolsect.Teacher):
    def __init__(self):
        self.asked = 0

    def first(self, is_wrong, cube=None):
        self.asked += 1
        inside = (on for on in POINTS if all((v in on) == b for v, b in (cube or {}).items()))
        return next(filter(is_wrong, inside), None)

    def membership(self, on):
        self.asked += 1
        return target(on)

    def equivalence(self, hypothesis):
        return self.first(lambda on: hypothesis(on) != target(on))

    def subset(self, hypothesis):
        return self.first(lambda on: hypothesis(on) and not target(on))

    def superset(self, hypothesis):
        return self.first(lambda on: target(on) and not hypothesis(on))

    def projective(self, cube, hypothesis):
        return self.first(lambda on: hypothesis(on) != target(on), cube)

    def constrained_instance(self, cube, value):
        return self.first(lambda on: target(on) != value, cube)


@pytest.mark.parametrize(
    "protocol",
    ["membership+equivalence", "subset+superset", "projective", "constrained-instance"],
)
def test_every_kind_of_teacher_gives_the_target(protocol):
    Path("f.pla").write_text(".i 5\n.o 2\n.ilb a b c d e\n.ob g f\n10--- 01\n--11- 01\n.e\n")
    assert_is_target(boolsect.learn(Path("f.pla"), output="f", protocol=protocol))
    assert_is_target(boolsect.learn("a & !b | c & d", protocol=protocol))
    assert_is_target(boolsect.learn(target, NAMES, protocol=protocol))
    teacher = BruteForce()
    result = boolsect.learn(teacher, NAMES, protocol=protocol, trace=True)
    assert_is_target(result)
    # The check of the result is not counted.
    assert result.proved and len(result.trace) == result.queries == teacher.asked - 1


def test_a_result_that_no_one_can_confirm_is_not_called_proved():
    class Device(boolsect.Teacher):
        def membership(self, on):
            return ("x3" in on) ^ ("x700" in on)

    result = boolsect.learn(Device(), 1000, concept_class="parities", protocol="membership")
    assert (result.relevant, result.proved) == (["x3", "x700"], False)
    calls = []
    promise = {"concept_class": "monotone-dnf", "protocol": "membership"}
    result = boolsect.learn(lambda on: calls.append(on) or "x77" in on, 1000, **promise)
    assert (result.expression, result.proved, result.queries) == ("x77", False, len(calls))
    assert "does not answer equivalence" in boolsect.learn(Device(), 1000).reason


def test_a_function_of_many_variables_is_sampled_and_its_calls_are_counted():
    calls = []
    names = [*NAMES, *(f"k{i}" for i in range(35))]
    result = boolsect.learn(lambda on: calls.append(on) or target(on), names, epsilon=0.02)
    assert (result.status, result.proved, result.epsilon) == ("approximate", False, 0.02)
    assert result.expression == "a & !b | c & d" and result.calls == len(calls) < 1000


def test_a_command_is_true_where_it_fails():
    command = boolsect.Command(["sh", "-c", '[ -z "$a" ] || [ -n "$b" ]'], env=True)
    result = boolsect.learn(command, ["a", "b", "c"])
    assert (result.expression, result.proved, result.calls) == ("a & !b", True, 8)
    with pytest.raises(boolsect.Error, match="exit status 125"):
        boolsect.learn(boolsect.Command(["sh", "-c", "exit 125"], env=True), 2)


def test_learners_and_adversaries_go_by_name():
    options = {"concept_class": "disjunctions", "protocol": "mistakes"}
    chosen = boolsect.learn("x7 | x90 | x31", 200, **options)
    named = boolsect.learn("x7 | x90 | x31", 200, learner="elimination", **options)
    assert chosen.formula == named.formula and chosen.queries <= chosen.bound < named.queries
    forced = boolsect.learn("x1 | x2", 64, adversary="shattering", **options)
    assert forced.queries >= forced.forced == 10
    options = {"concept_class": "singletons", "protocol": "membership"}
    assert boolsect.learn(None, 3, adversary="aidim", **options).queries == 7
    with pytest.raises(boolsect.Error, match="The learners are"):
        boolsect.learn("a", learner="guess")


def test_an_exception_arrives_as_itself_and_ends_the_queries():
    calls = []

    def broken(*args):
        calls.append(args)
        raise Broken

    teacher = type("Broken", (boolsect.Teacher,), {"membership": broken, "equivalence": broken})
    for count, source in enumerate([broken, teacher()], 1):
        with pytest.raises(Broken):
            boolsect.learn(source, NAMES)
        assert len(calls) == count


def test_bad_input_is_refused_by_name():
    with pytest.raises(boolsect.Error, match="has no learner under"):
        boolsect.learn("x1", 100, concept_class="horn", protocol="membership")
    with pytest.raises(TypeError, match="not None"):
        boolsect.learn(lambda on: None, 3)
    liar = type("Liar", (BruteForce,), {"equivalence": lambda *_: ["z"]})
    with pytest.raises(boolsect.Error, match="'z' is no variable"):
        boolsect.learn(liar(), NAMES)
