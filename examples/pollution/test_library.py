"""`test_fine` passes alone, and fails after some of the other tests.

To find out which, run `boolsect pytest test_fine` in this folder.
"""

import decimal

import pytest

SETTINGS = {"grace_days": 2, "daily_fine": "0.25"}


def fine(days_late: int) -> decimal.Decimal:
    days = max(0, days_late - int(SETTINGS["grace_days"]))
    return days * decimal.Decimal(SETTINGS["daily_fine"])


@pytest.mark.parametrize("days", range(30))
def test_never_negative(days):
    assert fine(days) >= 0


def test_no_grace():
    SETTINGS["grace_days"] = 0
    assert fine(1) > 0


def test_default_grace():
    SETTINGS["grace_days"] = 2
    assert fine(2) == 0


def test_rough_estimate():
    decimal.getcontext().prec = 2
    assert fine(402) >= 100


@pytest.mark.parametrize("days", range(30))
def test_grows(days):
    assert fine(days + 1) >= fine(days)


def test_fine():
    assert fine(9) == decimal.Decimal("1.75")
