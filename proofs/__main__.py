"""Builds the course. Run it at the top of the repository."""

import argparse
import sys
from pathlib import Path

from proofs.builder import markdown, site
from proofs.builder.lesson import SOURCES, Lesson
from proofs.builder.source import LessonError

parser = argparse.ArgumentParser("python -m proofs", description=__doc__)
parser.add_argument("numbers", nargs="*", type=int, metavar="LESSON", help="a lesson's number (all, if none)")
parser.add_argument("--site", type=Path, metavar="FOLDER", help="write pages with sliders, and no Markdown")
arguments = parser.parse_args()
if not set(arguments.numbers) <= set(range(1, len(SOURCES) + 1)):
    parser.error(f"the lessons are numbered from 1 to {len(SOURCES)}")

try:
    for path in [SOURCES[number - 1] for number in arguments.numbers] or SOURCES:
        lesson = Lesson(path)
        if arguments.site:
            site.write(lesson, arguments.site)
        else:
            markdown.write(lesson)
        print(lesson.title)
except (LessonError, OSError) as error:
    sys.exit(f"error: {error}")
