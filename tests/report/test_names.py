from hypothesis import given
from hypothesis import strategies as st

from joulecast.report.names import safe_names


def test_names_keep_what_they_can():
    names = ["能源/总量", "../oil", "Oil", "nul", "", "index_forecast"]
    assert safe_names(names) == ["能源_总量", "oil", "Oil_2", "nul_2", "unnamed", "index_forecast"]


@given(st.lists(st.text(max_size=50) | st.sampled_from(["a" * 40, "A" * 41, "a_2", "a"]), max_size=8))
def test_any_names_become_distinct_names_that_excel_and_file_systems_accept(names):
    safe = safe_names(names, longest=31)
    assert len({name.casefold() for name in safe}) == len(names)
    assert all(0 < len(name) <= 31 and not set(name) & set("/\\:*?\"'<>|[]. \0") for name in safe)
