"""`boolsect.files`. The command's own tests cover the formats."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import boolsect

CHECK = boolsect.Command(["sh", "-c", '! grep -q "size = 0" "$1"', "sh", "{}"])


def test_two_folders_give_a_key_and_its_values():
    for name, size in {"good": 1, "bad": 0}.items():
        Path(name).mkdir()
        Path(name, "notes").write_text(name)
        Path(name, "app.toml").write_text(f"name = '{name}'\n[pool]\nsize = {size}\n")
    command = boolsect.Command([*CHECK.args[:-1], "{}/app.toml"])
    with ThreadPoolExecutor(2) as executor:
        result = boolsect.files(command, "good", Path("bad"), executor)
    [change] = result.changes
    assert (change["key"], change["good"], change["bad"]) == ("pool.size", "1", "0")
    assert "+size = 1\n" in Path(result.fix_patch).read_text()
    assert {"app.toml: pool.size"} in [set(run.on) for run in result.search.history]

    assert not result.search.recheck().all_gone
    Path("bad/app.toml").write_text("")
    assert result.search.recheck().all_gone


def test_bad_input_is_refused():
    with pytest.raises(FileNotFoundError):
        boolsect.files(CHECK, "good", "bad")
    with pytest.raises(TypeError, match="takes no 'env'"):
        boolsect.files(boolsect.Command(CHECK.args, env=True), "good", "bad")
