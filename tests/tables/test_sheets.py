import math

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rsa_exact import RSAError
from rsa_exact.tables.sheet import GAP, read_sheet
from rsa_exact.tables.spellings import BLANK, NO_NUMBER, spellings
from rsa_exact.tables.written import parse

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
OTHERS = st.sampled_from(["", "NA", "nan", "-inf", "1/3", "1-2", "e", ".", "1_0", "−0.5", "1e-2000", "1\0"])


@given(st.lists(NUMBERS | st.floats().map(repr), min_size=1), st.lists(OTHERS, max_size=2))
def test_arrays_of_spellings_agree_with_exact_reading(numbers, others):
    texts = numbers + others
    for text, (value, digits, last, kind) in zip(texts, spellings([GAP.join(texts)]).tolist(), strict=True):
        if (number := parse(text)) is None:
            assert kind == (NO_NUMBER if text else BLANK)
        else:
            assert (digits, last) == (number.digits, number.last)
            assert value == number.value or (math.isnan(value) and math.isnan(number.value))
