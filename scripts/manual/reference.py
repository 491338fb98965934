"""Makes the reference pages from the code. Usage: PYTHONPATH=scripts python -m manual.reference

A page keeps its own words above the line MARK. Everything below it is replaced.
"""

import argparse
import ast
import dataclasses
import inspect
import re
from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints

import yaml
from pydantic import BaseModel, TypeAdapter
from pydantic.fields import FieldInfo

import joulecast
from joulecast.app.cli import COMMANDS
from joulecast.core.stocks import StockSpec
from joulecast.core.technologies import TechnologySpec
from joulecast.data.spec import Correction, DataSpec, Declared, DerivedSpec, ReadOptions, SeriesSpec
from joulecast.evaluation.splits import SPLITS
from joulecast.index.registry import INDICES, IndexSpec
from joulecast.index.spec import Indicator
from joulecast.models.registry import FORECASTERS
from joulecast.policy.spec import Assumption, PolicyTarget
from joulecast.report.answer import Answer, FittedModel
from joulecast.report.notebook import Report
from joulecast.studies.contest.spec import ContestSpec
from joulecast.studies.spec import Published, Study
from joulecast.tuners.registry import TUNERS
from manual.examples import DOCS

MARK = "<!-- The rest of this page is made from the code, by `make docs-reference`. -->\n"
SECTIONS: dict[str, list[type]] = {
    "Top level": [Study],
    "`data`": [DataSpec, ReadOptions],
    "`data.series` and `data.derived`": [SeriesSpec, DerivedSpec, Declared],
    "`data.corrections`": [Correction],
    "`scenarios`": [Assumption],
    "`policy_targets`": [PolicyTarget],
    "`published`": [Published],
    "`stocks`": [StockSpec],
    "`technologies`": [TechnologySpec],
    "`indicators`": [Indicator],
    "`index`": [IndexSpec],
    "`contest`": [ContestSpec],
}
# Copied now, since a plugin adds to these tables.
GROUPS = {"forecaster": {**FORECASTERS}, "tuner": {**TUNERS}, "index": {**INDICES}, "split": {**SPLITS}}


def keys(kind: type) -> Iterator[tuple[str, str]]:
    """Each key that the class itself declares, with its docstring, its choices and its default."""
    fields = _fields(kind)
    body = ast.parse(inspect.getsource(kind)).body[0].body
    for node, after in pairwise([*body, None]):
        if not isinstance(node, ast.AnnAssign) or (field := fields[node.target.id]).exclude:
            continue
        if (kind, node.target.id) != (IndexSpec, "rule"):  # a study writes it as `name`
            meaning = " ".join(after.value.value.split()) if isinstance(after, ast.Expr) else ""
            yield field.alias or node.target.id, f"{meaning} {_choices(field)}".strip()


def _fields(kind: type) -> dict[str, FieldInfo]:
    if issubclass(kind, BaseModel):
        return kind.model_fields
    types = get_type_hints(kind)
    return {
        each.name: FieldInfo.from_annotated_attribute(types[each.name], each)
        for each in dataclasses.fields(kind)
    }


def _choices(field: FieldInfo) -> str:
    if field.is_required():
        return "*Required.*"
    forms = (field.annotation, *get_args(field.annotation))
    choices = next((get_args(form) for form in forms if get_origin(form) is Literal), ())
    if len(choices) < 2 or any(get_origin(form) in (dict, Annotated) for form in forms):
        return f"(**`{_written(field.default)}`**)" if _is_worth_showing(field.default) else ""
    defaults = field.default if isinstance(field.default, tuple) else [field.default]
    return f"({', '.join(f'**`{each}`**' if each in defaults else f'`{each}`' for each in choices)})"


def _is_worth_showing(default: Any) -> bool:
    return isinstance(default, int | float) or (isinstance(default, str | tuple) and 0 < len(default) < 20)


def _written(value: Any) -> str:
    """As YAML has it."""
    plain = TypeAdapter(Any).dump_python(value, mode="json")
    return yaml.safe_dump([plain], default_flow_style=True, width=999).strip()[1:-1]


def _table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    header = list(header)
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def _summary(documented: Any) -> str:
    return " ".join(inspect.getdoc(documented).split("\n\n")[0].split())


def study() -> Iterator[str]:
    for heading, kinds in SECTIONS.items():
        yield f"## {heading}"
        yield _table(("Key", "Meaning"), ((f"`{key}`", text) for kind in kinds for key, text in keys(kind)))


def models() -> Iterator[str]:
    for group, options in GROUPS.items():
        yield f"## `{group}`"
        yield _table(
            ("Name", "What it does", "Settings and defaults"),
            ((f"`{name}`", _about(kind), _settings(kind)) for name, kind in options.items()),
        )


def _about(kind: type) -> str:
    years = getattr(kind(), "min_years", None) if kind in GROUPS["forecaster"].values() else None
    return _summary(kind) + (f" Needs {years} years." if years else "")


def _settings(kind: type) -> str:
    shown = {
        name: field.default for name, field in _fields(kind).items() if name not in ("seed", "season_length")
    }
    return ", ".join(
        f"`{name}={_written(default).replace(' ', '')}`" if _is_worth_showing(default) else f"`{name}`"
        for name, default in shown.items()
    )


def commands() -> Iterator[str]:
    shared: dict[str, list[argparse.Action]] = {}
    for name, about in COMMANDS.items():
        parser = argparse.ArgumentParser(prog=f"joulecast {name}", add_help=False)
        import_module(f"joulecast.app.commands.{name}").add_arguments(parser)
        positional, optional, *groups = parser._action_groups
        shared |= {group.title: group._group_actions for group in groups}
        named = " ".join(action.metavar for action in positional._group_actions if action.metavar)
        usage = (parser.usage or f"%(prog)s {named} [options]") % {"prog": parser.prog}
        yield f"## `{name}`"
        yield f"`{' '.join(usage.split())}`: {about}."
        yield _options([*positional._group_actions, *optional._group_actions])
    for title, actions in shared.items():
        yield f"## {title.capitalize()}"
        yield _options(actions)


def _options(actions: list[argparse.Action]) -> str:
    def spelt(action: argparse.Action) -> str:
        value = f"{{{','.join(action.choices)}}}" if action.choices else action.metavar
        return f"`{' '.join(filter(None, [', '.join(action.option_strings), value]))}`"

    shown = [action for action in actions if action.help != argparse.SUPPRESS]
    return _table(("Option", "Meaning"), ((spelt(action), action.help) for action in shown))


def python() -> Iterator[str]:
    public = {name: getattr(joulecast, name) for name in joulecast.__all__}
    for name, each in public.items():
        if inspect.isfunction(each):
            yield f"## `{name}`"
            yield f"`joulecast.{name}{_signature(each)}`"
            yield inspect.getdoc(each)
    for kind in (Report, FittedModel, Answer):
        yield f"## `{kind.__name__}`"
        yield inspect.getdoc(kind)
        for name, member in vars(kind).items():
            if not name.startswith("_") and inspect.isfunction(member):
                yield f"`.{name}{_signature(member)}`: {_summary(member)}"
    yield "## `InputError`"
    yield inspect.getdoc(joulecast.InputError)


def _signature(function: Callable[..., Any]) -> str:
    parameters = inspect.signature(function).parameters.values()
    bare = [each.replace(annotation=each.empty) for each in parameters if each.name != "self"]
    return str(inspect.Signature(bare))


PAGES = {DOCS / "reference" / f"{make.__name__}.md": make for make in (study, models, commands, python)}


def made(page: Path) -> str:
    opening = page.read_text(encoding="utf-8").split(MARK)[0]
    return re.sub(r" +\|", " |", "\n\n".join([opening + MARK.strip(), *PAGES[page]()])) + "\n"


if __name__ == "__main__":
    for path in PAGES:
        path.write_text(made(path), encoding="utf-8")
