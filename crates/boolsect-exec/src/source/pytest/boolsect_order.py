"""The pytest plugin of `boolsect pytest`. It runs in the project's own Python, however old.

BOOLSECT_PLAN names a JSON file, all of whose keys are optional:

    modules, tests   import just these files and run just these tests, in this order
    victims          the tests whose outcome counts
    listing          write the collected tests to this file
    outcome          write to this file how the victims ended
    durations        add a line to this file with the seconds that each test took
"""

from __future__ import annotations

import json
import os
from typing import Any, Iterator  # noqa: UP035

import pytest

# A test that starts a pytest of its own must find the environment as it would be without us.
with open(os.environ.pop("BOOLSECT_PLAN"), encoding="utf-8") as plan:
    PLAN = json.load(plan)
_, _, others = os.environ.pop("PYTHONPATH", "").partition(os.pathsep)
if others:
    os.environ["PYTHONPATH"] = others

# Tests may patch any of these, and leave them so.
HERE, OPEN, DUMPS = os.getcwd(), open, json.dumps

# The options that would spread the tests over processes, leave some out or stop early.
PLAIN: dict[str, Any] = {
    "numprocesses": 0,
    "dist": "no",
    "tx": [],
    "looponfail": False,
    "maxfail": 0,
    "stepwise": False,
    "lf": False,
    "usepdb": False,
    "continue_on_collection_errors": True,
}

modules: list[str] = []
collected: list[Any] = []
names: dict[str, str] = {}
seconds: dict[str, float] = {}
errors: list[str] = []
outcome: dict[str, Any] = {"reached": False, "left": len(PLAN.get("victims", []))}


def path_of(node: Any) -> str:
    return os.path.relpath(str(getattr(node, "path", None) or node.fspath), HERE)


def name_of(item: Any) -> str:
    """As it would be typed here. A node id starts from the root folder."""
    return "".join([path_of(item), *item.nodeid.partition("::")[1:]])


def write(key: str, value: object, mode: str = "w") -> None:
    if key in PLAN:
        with OPEN(PLAN[key], mode, encoding="utf-8") as file:
            file.write(DUMPS(value) + "\n")


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_cmdline_main(config: Any) -> Iterator[None]:
    if "tests" in PLAN:
        vars(config.option).update(PLAIN)
    yield


@pytest.hookimpl(hookwrapper=True)
def pytest_collection(session: Any) -> Iterator[None]:
    if "modules" in PLAN:
        paths = [os.path.join(HERE, module) for module in PLAN["modules"]]
        session.config.args = [os.path.normpath(path) for path in paths]
        session.config.option.pyargs = False
    yield


def pytest_collectstart(collector: Any) -> None:
    # Before pytest 8 a package was a module, and its path that of its __init__.py.
    if isinstance(collector, pytest.File) and not isinstance(collector, pytest.Package):
        modules.append(path_of(collector))


def pytest_collectreport(report: Any) -> None:
    if report.failed:
        errors.append(report.nodeid)


def pytest_itemcollected(item: Any) -> None:
    collected.append(item)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_collection_finish(session: Any) -> Iterator[None]:
    """This comes after whatever shuffles, regroups or deselects the tests."""
    if "tests" in PLAN:
        items = {name_of(item): item for item in collected}
        missing = [name for name in PLAN["tests"] if name not in items]
        session.items[:] = [] if missing else [items[name] for name in PLAN["tests"]]
        outcome["missing"] = missing[0] if missing else None
    names.update((item.nodeid, name_of(item)) for item in session.items)
    write("outcome", outcome)
    write("listing", listing(session))
    yield


def listing(session: Any) -> dict[str, Any]:
    config = session.config
    shuffles = config.pluginmanager.hasplugin("randomly")
    spreads = getattr(config.option, "numprocesses", None)
    return {
        "tests": [
            {"name": name_of(item), "id": item.nodeid, "module": path_of(item)}
            for item in session.items
        ],
        "modules": modules,
        "broken": errors,
        "paths": config.option.file_or_dir or [],
        "in_order": ["-p", "no:randomly"] * shuffles + ["-n0"] * bool(spreads),
    }


def pytest_runtest_logstart(nodeid: str) -> None:
    if names.get(nodeid) in PLAN.get("victims", []):
        outcome["reached"] = True
        write("outcome", outcome)


def pytest_runtest_logreport(report: Any) -> None:
    name = names.get(report.nodeid, "")
    seconds[name] = seconds.get(name, 0) + report.duration
    if name not in PLAN.get("victims", []):
        return
    if report.failed:
        crash = getattr(report.longrepr, "reprcrash", None)
        lines = crash.message.splitlines() if crash else report.longreprtext.splitlines()[-1:]
        outcome.setdefault("error", lines[0] if lines else "")
    elif report.when == "call" and (report.passed or hasattr(report, "wasxfail")):
        outcome["passed"] = True
    outcome["left"] -= report.when == "teardown"
    write("outcome", outcome)


def pytest_sessionfinish() -> None:
    write("durations", seconds, "a")
