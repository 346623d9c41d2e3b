"""A command as the black box."""

import os
import signal
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any, Literal

from . import _native
from ._input import StrPath, check_switches, several, strings


@dataclass(frozen=True)
class Command:
    """A command and how to judge it, as for `boolsect run`. No shell comes between.

    In `args`, `{}` is one argument for each knob that is on, `{file}` a file with the same, and
    `{dir}` an empty folder of the run's own. Exit status 0 passes, and 125 cannot tell.
    """

    args: Sequence[StrPath]
    _: KW_ONLY
    on: str | Sequence[str] | None = None
    """How to spell a knob that is on, such as `-f{}`."""
    off: str | Sequence[str] | None = None
    """How to spell a knob that is off, such as `-fno-{}`."""
    chosen: str | Sequence[str] | None = None
    """How to spell a choice; by default `{name}={value}`."""
    join: str | None = None
    """Joins the knobs into one argument, or into part of one."""
    env: bool = False
    """Sets the knobs as environment variables."""
    cwd: StrPath = "."
    """The folder in which it runs."""
    timeout: float | None = None
    """Seconds after which a run is ended."""
    on_timeout: Literal["cannot-tell", "fail", "pass"] = "cannot-tell"
    """What a time-out means."""
    fail_status: int | str | Iterable[int | str] | None = None
    """The exit statuses or signals of the failure; by default that of the first failing run."""
    fail_pattern: str | None = None
    """A regular expression that a line of the failure's output matches."""
    any_failure: bool = False
    """Counts every signal, and every exit status but 0 and 125."""

    def _spec(self) -> dict[str, Any]:
        """Its part of the description of a search."""
        args = self.args if isinstance(self.args, str) else [os.fspath(a) for a in self.args]
        if not args:
            raise _native.Error("a Command needs a program to run")
        check_switches(Command, vars(self))
        endings: list[int | str] = several(self.fail_status)
        command: dict[str, Any] = {
            **vars(self),
            "args": strings(args, "a command's arguments"),
            **{name: several(getattr(self, name)) for name in ("on", "off", "chosen")},
            "cwd": str(Path(self.cwd).resolve()),
            "fail_status": [e.name if isinstance(e, signal.Signals) else str(e) for e in endings],
        }
        timeout = command.pop("timeout")
        sought = ("fail_status", "fail_pattern", "any_failure", "on_timeout")
        command["sought"] = {name: command.pop(name) for name in sought}
        return {"command": command, "manner": {"effort": {"timeout": timeout}}}
