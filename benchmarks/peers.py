"""The peers' environment. It is separate because they pin older versions of pandas and numpy."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent / ".peers"
PYTHON = FOLDER / ("Scripts" if os.name == "nt" else "bin") / "python"
INSTALLS = [
    ["statsforecast==2.1.1", "scikit-learn", "tqdm", "matplotlib", "opfunu"],
    ["--no-deps", "mealpy==3.0.3"],  # its pin on numpy would break the rest
]
ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")}


def set_up() -> None:
    receipt = FOLDER / "installed.json"
    if receipt.exists() and json.loads(receipt.read_text()) == INSTALLS:
        return
    print(f"Installing the peers in {FOLDER}. This happens once.", file=sys.stderr)
    subprocess.run([sys.executable, "-m", "venv", FOLDER], check=True)
    for arguments in INSTALLS:
        subprocess.run([PYTHON, "-m", "pip", "install", "-qq", *arguments], check=True)
    receipt.write_text(json.dumps(INSTALLS))


def run_peer(script: Path, request: Any, python: Path | None = None) -> Any:
    """Runs `script` among the peers, or in another `python`, on one thread.

    The script reads `request` as JSON from its standard input, times its own work with
    `time.process_time`, and prints its answer as JSON on its last line.
    """
    if python is None:
        set_up()
    finished = subprocess.run(
        [python or PYTHON, script],
        input=json.dumps(request),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
        env=os.environ | ONE_THREAD,
    )
    return json.loads(finished.stdout.splitlines()[-1])


if __name__ == "__main__":
    set_up()
