"""Renews the manual's outputs and pictures. Usage: PYTHONPATH=scripts python -m manual.renew [PAGE ...]

Two comments in a page say what to renew:

    <!-- output 1-4 -->           the block below holds these lines of what the last example printed
    <!-- picture out/x.png -->    the image below is this file, which the page's examples wrote

In place of a file, a picture may name one of the screens in `screens.py`.
"""

import os
import re
import sys
import tempfile
import textwrap
from contextlib import chdir
from pathlib import Path

from PIL import Image

from manual.examples import PAGES, run_examples

OUTPUT = re.compile(r"^(<!-- output (\d+)-(\d+) -->\n```text\n).*?^```", re.MULTILINE | re.DOTALL)
PICTURE = re.compile(r"^<!-- picture (\S+) -->\n!\[[^\]]*\]\(([^)]+)\)", re.MULTILINE)
COLUMNS = 110
PIXELS = 1440


def renew(page: Path) -> None:
    text = page.read_text(encoding="utf-8")
    if not (OUTPUT.search(text) or PICTURE.search(text)):
        return
    from manual.screens import SCREENS  # needs Playwright

    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        printed = dict(run_examples(text, formats="page,figures"))
        for source, picture in PICTURE.findall(text):
            _save_small(SCREENS[source]() if source in SCREENS else Path(source), page.parent / picture)

    def output(block: re.Match[str]) -> str:
        example = max(end for end in printed if end <= block.start())
        lines = printed[example].splitlines()[int(block[2]) - 1 : int(block[3])]
        folded = "\n".join(textwrap.fill(line, COLUMNS, subsequent_indent="  ") for line in lines)
        return f"{block[1]}{folded.strip(os.linesep)}\n```"

    page.write_text(OUTPUT.sub(output, text), encoding="utf-8")


def _save_small(source: Path, picture: Path) -> None:
    with Image.open(source) as image:
        image.thumbnail((PIXELS, 2 * PIXELS))
        image.convert("RGB").save(picture, optimize=True)


if __name__ == "__main__":
    os.environ["COLUMNS"] = str(COLUMNS)
    for each in [Path(name).resolve() for name in sys.argv[1:]] or PAGES:
        print(each, flush=True)
        renew(each)
