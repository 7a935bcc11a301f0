from decimal import Decimal

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rsa_exact import RSAError
from rsa_exact.tables.sheet import GAP, read_sheet
from rsa_exact.tables.spellings import BLANK, DECIMAL, FRACTION, NO_NUMBER, NOT_AVAILABLE, spellings

TRIALS = pd.DataFrame({"word": ["some, not all", "two\nlines"], "n": [3, 12], "rating": [0.5, 0.25]})
RECORDS = [["some, not all", "3", "0.5"], ["two\nlines", "12", "0.25"]]


def test_a_file_a_workbook_and_a_frame_give_the_same_records(tmp_path):
    TRIALS.to_csv(tmp_path / "trials.csv", index=False, sep=";", decimal=",")
    TRIALS.to_excel(tmp_path / "trials.xlsx", index=False)
    for source in (tmp_path / "trials.csv", tmp_path / "trials.xlsx", TRIALS, TRIALS.set_index("word")):
        sheet = read_sheet(source, {"count": "n"}, ["count"])
        assert sheet.header == ["word", "count", "rating"]
        assert [cells for _, cells in sheet.records()] == RECORDS
        assert sheet.column(sheet.find("count")) == ["3", "12"]


@pytest.mark.parametrize(
    ("text", "header", "records"),
    [
        (
            "Pilot\n\nword,n\n# a pause\nsome,3\n\nall\n",
            ["word", "n"],
            [(5, ["some", "3"]), (7, ["all", ""])],
        ),
        ("answer\nnot all\nsome of them\n", ["answer"], [(2, ["not all"]), (3, ["some of them"])]),
        ('"word" "n"\n"1" "a, b" 3\n', ["", "word", "n"], [(2, ["1", "a, b", "3"])]),
    ],
)
def test_records_keep_their_lines(tmp_path, text, header, records):
    (tmp_path / "trials.txt").write_text(text)
    sheet = read_sheet(tmp_path / "trials.txt")
    assert (sheet.header, list(sheet.records())) == (header, records)


def test_a_header_that_is_not_there_is_named():
    with pytest.raises(RSAError, match="did you mean word"):
        read_sheet(TRIALS, {"utterance": "wrod"}, ["utterance"])


NUMBERS = st.from_regex(r"[-+]?[0-9]{0,3}\.?[0-9]{1,45}([eE][-+]?[0-9]{1,3})?%?|[0-9]\.", fullmatch=True)
OTHERS = {
    "": (0, BLANK),
    "NA": (float("nan"), NOT_AVAILABLE),
    "nan": (float("nan"), DECIMAL),
    "-inf": (float("-inf"), DECIMAL),
    "1/3": (1 / 3, FRACTION),
    "−0.5": (-0.5, DECIMAL),
    "1e-2000": (0, DECIMAL),
} | dict.fromkeys(["1-2", "e", ".", "1_0", "1\0"], (float("nan"), NO_NUMBER))


@given(
    st.lists(NUMBERS | st.floats(allow_nan=False, allow_infinity=False).map(repr), min_size=1),
    st.lists(st.sampled_from(list(OTHERS)), max_size=2),
)
def test_arrays_of_spellings_agree_with_decimal(numbers, others):
    found = spellings([GAP.join(numbers + others)]).tolist()
    for text, (value, digits, last, _) in zip(numbers, found):
        sign, figures, exponent = Decimal(text.removesuffix("%")).as_tuple()
        exponent -= 2 * text.endswith("%")
        assert (digits, last) == (len(figures) * any(figures), exponent)
        assert value == float(Decimal((sign, figures, exponent)))
    for text, (value, _, _, kind) in zip(others, found[len(numbers) :], strict=True):
        assert (value, kind) == pytest.approx(OTHERS[text], rel=0, abs=0, nan_ok=True)
