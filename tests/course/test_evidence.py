"""A lesson that says what it cannot back does not build."""

import pytest

from proofs.builder.lesson import Lesson
from proofs.builder.source import LessonError

CLAIM = "L1(state=3 | some) < 1/3"


def lesson(tmp_path, text):
    path = tmp_path / "01-trial.txt"
    path.write_text(f"# A trial\nmodel scalar\n{text}\n", encoding="utf-8")
    return Lesson(path)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("All is unlikely.", "no evidence"),
        ("All is unlikely, as $s < 1$.\n  $s < 1$\n  explore L1(state | some)", "no evidence"),
        (f"All is unlikely. So is none.\n  proved {CLAIM}", "each sentence a line"),
        ("All is unlikely. Why?", "each sentence a line"),
        ("~ All is unlikely, because it has a word of its own.", "cannot argue"),
        (f"It is below 0.1.\n  proved {CLAIM}", "0.1 is not in"),
        ("All is likely.\n  proved L1(state=3 | some) > 1/2", "is not proved, but refuted"),
        (f"It may be likely.\n  refuted {CLAIM}", "is not refuted, but proved"),
        (f"We have [[0 < {CLAIM} < 1/4]].", "is not proved"),
        ("let s = L1(state=3 | some)\nThat is [[s = 1/5]].", "is not proved"),
        (f"It takes rationality.\n  needs alpha {CLAIM}", "does not say that it needs alpha"),
        (f"Any words will do.\n  survives utterance:all {CLAIM}", "does not say that it survives"),
        (f"? Is it likely?\nNo.\n  proved {CLAIM}\n  proven {CLAIM}", "cannot read"),
        ("It is {{L1(state=3 | most)}}.", "unknown utterance"),
    ],
)
def test_it_is_refused_with_its_line(tmp_path, text, complaint):
    with pytest.raises(LessonError, match=rf"(?s)line [34]: .*{complaint}"):
        lesson(tmp_path, text)


def test_values_are_derived_and_marked_if_rounded(tmp_path):
    values = "{{s ; --set alpha=1}}, {{s ; --set alpha=1/2}} and {{prior(state=1)/100}}"
    (document,) = lesson(tmp_path, f"let s = L1(state=3 | some)\nThey are {values}.").parts
    assert document.text().endswith("They are 1/9, ~0.155 and 0.0025.")
