"""Turns the lessons into pages: source.py reads one, lesson.py runs its evidence, pages.py prints it."""
