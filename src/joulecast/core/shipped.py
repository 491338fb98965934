"""Where the shipped configs are: inside the package in a wheel, at the top of a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
_ROOT = _PACKAGE if (_PACKAGE / "conf").is_dir() else _PACKAGE.parents[1]

CONF = _ROOT / "conf"
EXPERIMENTS = _ROOT / "experiments"
EXAMPLES = _PACKAGE / "data" / "examples"
