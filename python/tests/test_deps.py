"""`boolsect.deps`, on Python and npm. The command's own tests have Cargo."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from indexes import publish_for_npm, serving, simple_index, wheel

import boolsect
from boolsect import Command

# `web` calls what `core` dropped in 2.0, until its own 1.2.
APP = Command(["python", "-c", "import core, web; assert core.V < '2' or web.V >= '1.2'"])
OLD = "web==1.0\ncore==1.0\ntext==1.0\ngone==1.0\n"
NEW = "web==1.0\ncore==2.1\ntext==2.0\ncame==1.0\n"
LOCAL = "--no-index\n--find-links wheels\n"


@pytest.fixture(autouse=True)
def wheels(in_a_folder_of_its_own, tmp_path_factory, monkeypatch):
    for name in [name for name in os.environ if name.upper().startswith(("PIP_", "UV_", "NPM_"))]:
        monkeypatch.delenv(name)
    outside = tmp_path_factory.mktemp("outside")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:{os.environ['PATH']}")
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    for name in ("XDG_CONFIG_HOME", "UV_CACHE_DIR", "PIP_CACHE_DIR", "npm_config_cache"):
        monkeypatch.setenv(name, str(outside / name))
    for version in ("1.0", "1.1", "1.2", "1.3"):
        wheel("wheels", "web", version, "core")
    for version in ("1.0", "1.9", "1.10", "2.0rc1", "2.0", "2.1"):
        wheel("wheels", "core", version)
    wheel("wheels", "text", "1.0", "gone")
    wheel("wheels", "text", "2.0", "came")
    wheel("wheels", "gone", "1.0")
    wheel("wheels", "came", "1.0")


def search(old, new, command=APP, **options):
    Path("old.lock").write_bytes(old.encode())
    Path("new.lock").write_bytes(new.encode())
    return boolsect.deps(command, "old.lock", "new.lock", **options)


def turns(answer):
    assert answer.status == "isolated", str(answer)
    return [(p["name"], p["last_good"], p["first_bad"]) for p in answer.packages]


def test_a_private_index_serves_and_its_password_is_never_kept():
    with serving(simple_index("wheels", yanked=[("core", "1.10")]), "me:s3cret") as host:
        index = f"--index-url http://me:s3cret@{host}/simple\n"
        answer = search(index + OLD, index + NEW, jobs=2)
    assert turns(answer) == [("core", "1.9", "2.0")]
    assert answer.culprits[0]["when"] == {"core": ["2.0", "2.1"]}
    assert answer.way_back["line"] == "uv pip install core==1.9"
    assert answer.way_forward["versions"] == {"web": "1.2"}
    assert boolsect.Search.open().result().way_forward == answer.way_forward
    kept = [file.read_bytes() for file in Path(".boolsect").rglob("*") if file.is_file()]
    assert not any(b"s3cret" in text for text in [*kept, answer.search.page().encode()])


def test_pip_does_where_there_is_no_uv():
    old, new = LOCAL + "web==1.0\ncore==1.10", LOCAL + "web==1.0\ncore==2.1"
    answer = search(old, new, installer="pip", until="cause", deterministic=True)
    assert turns(answer) == [("core", "1.10", "2.0")]


def test_packages_in_lockstep_move_as_one():
    for version, own in {"1": "10", "2": "20", "3": "30", "4": "40"}.items():
        wheel("wheels", "model", version, f"engine=={own}")
        wheel("wheels", "engine", own)
    command = Command(["python", "-c", "import engine; assert engine.V < '30'"])
    answer = search(
        LOCAL + "model==1\nengine==10", LOCAL + "model==4\nengine==40", command, deterministic=True
    )
    assert turns(answer) == [("model", "2", "3")]
    assert answer.way_back["versions"] == {"model": "2", "engine": "20"}
    assert answer.way_forward is None


def test_the_package_is_named_though_the_index_cannot_be_reached(monkeypatch):
    monkeypatch.setenv("UV_HTTP_RETRIES", "0")
    with serving(simple_index("wheels")) as host:
        old, new = (f"-i http://{host}/simple\nweb==1.0\ncore=={v}" for v in ("1.0", "2.1"))
        for pins in (old, new):
            fill_the_cache = ["uv", "pip", "install", "--target", "unused", "-r", "-"]
            subprocess.run(fill_the_cache, input=pins, text=True, check=True)
    answer = search(old, new, deterministic=True)
    assert answer.way_back["versions"] == {"core": "1.0"}
    assert turns(answer) == [("core", None, None)]
    assert str(answer).startswith("Fails with core 2.1\n")


def test_requirements_are_read_as_people_save_them():
    Path("base.txt").write_text(LOCAL + "Web == 1.0  # pinned\n")
    old = "\ufeff-r base.txt\r\ncore==1.10 \\\r\n  --hash=sha256:00\r\nwin==1 ; os_name == 'nt'\r\n"
    assert turns(search(old, old.replace("1.10", "2.0"), until="cause", deterministic=True)) == [
        ("core", "1.10", "2.0")
    ]
    with pytest.raises(boolsect.Error, match=r"new\.lock: line 2: `core=2` is no requirement"):
        search(old, "web==1.0\ncore=2\n")


def test_an_end_that_cannot_be_installed_says_why():
    answer = search(LOCAL + OLD, LOCAL + NEW.replace("2.1", "9"))
    assert answer.status == "incomplete"
    assert answer.stopped.startswith("NEW cannot be installed") and "core==9" in answer.stopped


def uv_lock(core):
    Path("pyproject.toml").write_text(f"""
        [project]
        name = "app"
        version = "0"
        requires-python = ">=3.11"
        dependencies = ["core=={core}", "gone; os_name == 'nt'"]
        [dependency-groups]
        dev = ["web==1.0"]
        [tool.uv]
        no-index = true
        find-links = ["wheels"]
    """)
    subprocess.run(["uv", "lock", "--quiet"], check=True)
    return Path("uv.lock").read_text()


def pylock(core):
    uv_lock(core)
    return subprocess.check_output(["uv", "export", "--quiet", "--format=pylock.toml"], text=True)


def poetry_lock(core):
    uv_lock(core)
    return f"""
[[package]]
name = "core"
version = "{core}"
groups = ["main"]
[[package]]
name = "gone"
version = "1.0"
groups = ["main"]
markers = "os_name == 'nt'"
[[package]]
name = "web"
version = "1.0"
groups = ["dev"]
[metadata]
lock-version = "2.1"
content-hash = "0"
"""


@pytest.mark.parametrize("lock", [uv_lock, pylock, poetry_lock])
def test_each_lock_file_is_installed_for_this_platform(lock):
    absent = "import importlib.util as u, sys; u.find_spec('gone') and sys.exit(125); "
    command = Command([*APP.args[:2], absent + APP.args[2]])
    answer = search(lock("1.10"), lock("2.1"), command, until="cause", deterministic=True)
    assert turns(answer) == [("core", "1.10", "2.0")]
    assert not Path(".venv").exists()


@pytest.mark.skipif(not shutil.which("npm"), reason="it needs npm")
def test_npm_holds_a_package_that_only_another_needs(monkeypatch):
    pages = {}

    def lock(*wanted):
        Path("package.json").write_text(json.dumps({"name": "app"}))
        Path("package-lock.json").unlink(missing_ok=True)
        subprocess.run(["npm", "install", "--package-lock-only", *wanted], check=True)
        return Path("package-lock.json").read_text()

    with serving(pages) as host:
        settings = {"registry": f"http://{host}", "audit": "false", "update_notifier": "false"}
        for name, value in settings.items():
            monkeypatch.setenv(f"npm_config_{name}", value)
        publish_for_npm(pages, host, "web", "1.0.0", core="^1")
        publish_for_npm(pages, host, "core", "1.0.0")
        publish_for_npm(pages, host, "text", "1.0.0", core="^1")
        old = lock("web", "text")
        for version in ("1.9.0", "1.10.0", "2.0.0"):
            publish_for_npm(pages, host, "core", version)
        publish_for_npm(pages, host, "text", "2.0.0", core="^2")
        new = lock("web", "text", "--prefer-online")
        command = Command(["node", "-e", "require('assert')(require('web').core.v != '1.10.0')"])
        answer = search(old, new, command, deterministic=True)
        assert turns(answer) == [("core", "1.9.0", "1.10.0")]
        assert Path("package-lock.json").read_text() == new and not Path("node_modules").exists()
        subprocess.run(answer.way_back["line"], shell=True, check=True)
        subprocess.run(command.args, check=True)
