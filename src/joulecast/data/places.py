"""Names of places."""


def is_total(name: str) -> bool:
    return name in ("World", "全国")
