"""The manual: its examples run, its links lead somewhere, and its reference is the code's."""

import re
from contextlib import chdir

import pytest
from manual import reference
from manual.examples import BLOCK, DOCS, PAGES, ROOT, run_examples
from manual.renew import OUTPUT, PICTURE

from joulecast.core.settings import Spec
from joulecast.models.registry import make_forecaster

GUIDE = sorted((DOCS / "guide").glob("*.md"))
LINKING = [*PAGES, ROOT / "CHANGELOG.md", *sorted((ROOT / "src").rglob("*.md"))]


def each_of(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.relative_to(ROOT).as_posix())


def text_of(page):
    return page.read_text(encoding="utf-8")


def assert_exists(linked, anchor):
    assert linked.exists(), linked
    if anchor:
        headings = re.findall(r"^#+ (.*)", BLOCK.sub("", text_of(linked)), re.MULTILINE)
        assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


@each_of(PAGES)
def test_the_examples_run(page, tmp_path):
    """Each page in an empty folder, so that it cannot rest on another."""
    with chdir(tmp_path):
        list(run_examples(text_of(page), formats="none"))


@each_of(LINKING)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page)):
        linked = (page.parent / path).resolve() if path else page
        assert_exists(linked, anchor)
        assert DOCS in linked.parents or DOCS not in page.parents, f"the site does not hold {path}"


def test_paths_that_the_code_and_the_pages_name_exist():
    code = [
        file
        for folder in ("src", "conf", "experiments", "benchmarks", "scripts")
        for file in (ROOT / folder).rglob("*")
        if file.suffix in (".py", ".yaml", ".toml", ".html") and ".peers" not in file.parts
    ]
    named = re.compile(r"(?<![\w/])((?:docs|benchmarks|src/joulecast)/[\w/-]+\.(?:md|py))#?([\w-]*)")
    found = {each for file in [*code, *PAGES, ROOT / "Makefile"] for each in named.findall(text_of(file))}
    assert found
    for path, anchor in found:
        assert_exists(ROOT / path, anchor)


def test_the_site_lists_every_page():
    listed = set(re.findall(r"- (\S+\.md)", text_of(ROOT / "mkdocs.yml")))
    assert listed == {page.relative_to(DOCS).as_posix() for page in PAGES if DOCS in page.parents}


@each_of([page for page in GUIDE if page.stem != "app"])
def test_a_page_of_the_guide_shows_an_output_and_a_picture(page):
    outputs = [block[0] for block in OUTPUT.finditer(text_of(page))]
    assert outputs and PICTURE.search(text_of(page))
    assert not any("```text\n```" in each or "```text\n\n```" in each for each in outputs)


@each_of(list(reference.PAGES))
def test_the_reference_is_that_of_the_code(page):
    assert text_of(page) == reference.made(page), "run `make docs-reference`"


def test_every_key_of_a_study_is_described():
    def with_subclasses(kind):
        return {kind}.union(*map(with_subclasses, kind.__subclasses__()))

    listed = {kind for kinds in reference.SECTIONS.values() for kind in kinds}
    specs = {kind for kind in with_subclasses(Spec) if kind.__module__.startswith("joulecast.")}
    assert {kind.__name__ for kind in specs - listed} == {"Spec", "Years", "FileSpec"}  # shown in examples
    for kind in listed:
        for key, meaning in reference.keys(kind):
            assert meaning[:1] not in ("", "(", "*"), f"{kind.__name__}.{key} needs a docstring under it"


@pytest.mark.parametrize("name", reference.GROUPS["forecaster"])
def test_each_forecaster_is_listed_with_the_years_that_it_needs(name):
    years = make_forecaster(name).min_years
    assert re.search(
        rf"^\| `{name}` \|[^|]+ Needs {years} years", text_of(DOCS / "reference/models.md"), re.M
    )
