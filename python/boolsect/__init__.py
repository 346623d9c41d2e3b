"""git bisect for Boolean formulas: find the exact condition under which something fails.

>>> import boolsect
>>> knobs = [f"k{i}" for i in range(1000)]
>>> result = boolsect.explain(lambda on: "k7" in on or ("k300" in on and "k42" not in on), knobs)
>>> print(result.fails_when)
k7 | k300 & !k42
"""

from . import _native
from ._command import Command
from ._configuration import Configuration
from ._deps import deps
from ._explain import dry_run, explain, resume
from ._explanation import DryRun, Explanation, Progress, Recheck, Run, Trial
from ._files import files
from ._git import git
from ._learn import Learned, learn
from ._measure import Closedness, Dimensions, Plan, closedness, dims, plan
from ._native import Error
from ._pytest import pytest
from ._result import Formula, Result
from ._search import Search
from ._stream import Stream, StreamReport, stream
from ._teacher import Hypothesis, Teacher

__version__ = _native.VERSION

__all__ = [
    "Closedness",
    "Command",
    "Configuration",
    "Dimensions",
    "DryRun",
    "Error",
    "Explanation",
    "Formula",
    "Hypothesis",
    "Learned",
    "Plan",
    "Progress",
    "Recheck",
    "Result",
    "Run",
    "Search",
    "Stream",
    "StreamReport",
    "Teacher",
    "Trial",
    "closedness",
    "deps",
    "dims",
    "dry_run",
    "explain",
    "files",
    "git",
    "learn",
    "plan",
    "pytest",
    "resume",
    "stream",
]
