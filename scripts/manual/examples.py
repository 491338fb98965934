"""Finds a page's examples and runs them in the current folder.

A fenced block with `title="NAME"` is a file that the reader saves. One marked `python` is run, and so is each
line of one marked `sh`. Any other, such as `shell`, is only shown.
"""

import io
import re
import shlex
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path

from joulecast.app.cli import main

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)


def run_examples(page: str, formats: str) -> Iterator[tuple[int, str]]:
    """Yields where each example ends in the page, and what it printed.

    `formats` are written by a run that names none.
    """
    namespace: dict[str, object] = {}
    for block in BLOCK.finditer(page):
        language, title, text = block.groups()
        if title:
            Path(title).parent.mkdir(parents=True, exist_ok=True)
            Path(title).write_text(text, encoding="utf-8")
        elif language in ("python", "sh"):
            with redirect_stdout(io.StringIO()) as printed:
                if language == "python":
                    exec(text, namespace)
                else:
                    for line in text.splitlines():
                        _run_command(line, formats)
            yield block.end(), printed.getvalue()


def _run_command(line: str, formats: str) -> None:
    program, *arguments = shlex.split(line, comments=True)
    if arguments[0] in ("run", "rerun") and "--formats" not in arguments:
        arguments += ["--formats", formats]
    if program != "joulecast" or main(arguments) != 0:
        raise RuntimeError(f"This example failed: {line}")
