"""The canary: assertions that must fail, tried after the tests.

No runner collects it, so it shows in no count or report.
"""

import os
import sys
from typing import Any, Callable, Dict, Tuple

# Taken now, because tests replace these.
_FILE = os.environ.get("HOSTCHECK_DISARMED")
_open, _write, _close = os.open, os.write, os.close

# Each of unittest's assertions, with arguments for which it must fail.
_FALSEHOODS: Dict[str, Tuple[object, ...]] = {
    "assertEqual": (1, 2),
    "assertNotEqual": (1, 1),
    "assertAlmostEqual": (1.0, 2.0),
    "assertListEqual": ([1], [2]),
    "assertDictEqual": ({1: 1}, {1: 2}),
    "assertTrue": (False,),
    "assertFalse": (True,),
    "assertIs": (1, None),
    "assertIn": (1, [2]),
    "assertRaises": (ValueError, int),
}


def _passes_as_a_test(unittest: Any, name: str) -> bool:
    """As a whole test, it also shows a runner that was made to drop failures."""

    def run_test(case: object) -> None:
        getattr(case, name)(*_FALSEHOODS[name])

    result = unittest.TestResult()
    type("Canary", (unittest.TestCase,), {"runTest": run_test})().run(result)
    return not result.failures and not result.errors


def _raises_nothing(pytest: Any) -> bool:
    with pytest.raises(ValueError):
        return True


def _holds(claim: Callable[..., object], *arguments: object) -> bool:
    try:
        return bool(claim(*arguments))
    except BaseException:  # noqa: BLE001 - pytest fails with no `Exception`.
        return False


def run() -> None:
    """Writes down each assertion that accepts something false."""
    unittest, pytest = sys.modules.get("unittest"), sys.modules.get("pytest")
    disarmed = []
    if unittest is not None:
        names = [name for name in _FALSEHOODS if _holds(_passes_as_a_test, unittest, name)]
        disarmed += [f"unittest.TestCase.{name}" for name in names]
    if pytest is not None:
        claims: Dict[str, Callable[[Any], object]] = {
            "raises": _raises_nothing,
            "approx": lambda module: module.approx(1) == 2,
            "fail": lambda module: module.fail("") or True,
        }
        disarmed += [f"pytest.{name}" for name, claim in claims.items() if _holds(claim, pytest)]
    if disarmed and _FILE:
        file = _open(_FILE, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        _write(file, "".join(f"{name}\n" for name in disarmed).encode())
        _close(file)
