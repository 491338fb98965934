"""The options of the `index` group."""

from dataclasses import dataclass

from joulecast.core.settings import Choice, build
from joulecast.index.method import Method
from joulecast.index.rules.ahp import Ahp
from joulecast.index.rules.critic import Critic
from joulecast.index.rules.entropy import Entropy
from joulecast.index.rules.equal import Equal
from joulecast.index.rules.manual import Manual
from joulecast.index.rules.pca import Pca


@dataclass(frozen=True)
class NoIndex:
    """A study that builds no index."""


INDICES: dict[str, type] = {
    "none": NoIndex,
    "entropy": Entropy,
    "equal": Equal,
    "critic": Critic,
    "pca": Pca,
    "ahp": Ahp,
    "manual": Manual,
}


def make_index(choice: Choice) -> Method | None:
    method: object = build("index", INDICES, choice)
    return method if isinstance(method, Method) else None
