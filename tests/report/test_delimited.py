import codecs
import io

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from joulecast.report.delimited import csv_bytes


def read_back(frame, **options):
    return pd.read_csv(io.BytesIO(csv_bytes(frame)), **options)


def test_excel_is_told_the_encoding_and_pandas_reads_the_same_table():
    frame = pd.DataFrame(
        {"实体": ["中国", 'a,"b"\nc', None], "year": [1, 2, 3], "a,b": [0.5, np.nan, np.inf], "filled": True}
    )
    assert csv_bytes(frame).startswith(codecs.BOM_UTF8)
    pd.testing.assert_frame_equal(read_back(frame), frame)


def test_a_name_is_never_a_formula():
    formulas, harmless = ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1", "-1+A1"], ["-2.5%", "+3", "-", "a=b"]
    back = read_back(pd.DataFrame({"=name": formulas + harmless, "value": -1.5}))
    assert back["'=name"].tolist() == [f"'{text}" for text in formulas] + harmless
    assert (back["value"] == -1.5).all()


def test_columns_of_any_type_are_written():
    frame = pd.DataFrame(
        {
            "kind": pd.Categorical(["a", None]),
            "count": pd.array([1, None], "Int64"),
            "mixed": [0.25, "auto"],
            "order": [[1, 1], None],
        }
    )
    rows = read_back(frame, dtype=str, keep_default_na=False).to_numpy().tolist()
    assert rows == [["a", "1", "0.25", "[1, 1]"], ["", "", "auto", ""]]


@given(st.lists(st.floats(allow_nan=False), min_size=1, max_size=20))
def test_numbers_keep_every_digit(values):
    assert [float(text) for text in read_back(pd.DataFrame({"x": values}), dtype=str)["x"]] == values
