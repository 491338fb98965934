"""A method's results, kept on its object."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

Method = TypeVar("Method", bound=Callable[..., Any])


def once(method: Method) -> Method:
    """Works the method out once for each set of positional arguments. The results go with the object."""

    @wraps(method)
    def remembered(self: Any, *arguments: Any) -> Any:
        results, key = vars(self).setdefault("_results", {}), (method, *arguments)
        if key not in results:
            results[key] = method(self, *arguments)
        return results[key]

    return cast(Method, remembered)
