"""Building a lesson runs the evidence for each of its sentences."""

import re
import shlex
from functools import cache
from html import unescape

import cmarkgfm
import pytest
from cmarkgfm.cmark import Options

from proofs.builder import markdown, site
from proofs.builder.commands import FOLDER
from proofs.builder.lesson import SOURCES, Lesson
from rsa_exact import check

built = cache(Lesson)
each_lesson = pytest.mark.parametrize("path", SOURCES, ids=lambda path: path.stem)


@each_lesson
def test_the_page_says_what_its_evidence_gives_today(path):
    stored = (FOLDER / f"{path.stem}.md").read_text(encoding="utf-8")
    assert markdown.page(built(path)) == stored, f"run python -m proofs {path.stem[:2]}"
    for target in re.findall(r"\]\(([^)]+\.(?:md|svg|json))\)", stored):
        assert (FOLDER / target).exists(), target


@each_lesson
def test_it_has_a_model_a_theorem_and_exercises_with_keys(path):
    lesson = built(path)
    headings = re.findall(r"^## (.*)", markdown.page(lesson), re.MULTILINE)
    assert headings[:2] == ["The model", "The derivation"] and headings[-1] == "Exercises"
    keys = [part.document for part in lesson.parts if getattr(part, "title", "").startswith("Key")]
    assert len(keys) >= 2 and all(key.blocks for key in keys)
    assert lesson.theorems and lesson.pictures
    assert f"[{lesson.title.partition(' ')[2]}]({path.stem}.md)" in (FOLDER / "README.md").read_text("utf-8")


@each_lesson
def test_its_stored_certificates_check(path):
    for name, command, proof in built(path).theorems:
        file = FOLDER / "certificates" / f"{name}.json"
        assert not proof or check(command.source(), command.text, file, command.options["domain"]), name


@each_lesson
def test_github_leaves_every_formula_as_it_is(path):
    page = markdown.page(built(path))
    html = cmarkgfm.github_flavored_markdown_to_html(page, Options.CMARK_OPT_UNSAFE)
    written = re.findall(r"\$`(.+?)`\$", page)
    assert written and list(map(unescape, re.findall(r"\$<code>(.+?)</code>\$", html))) == written
    assert html.count("$") == 2 * len(written) and "<em>" not in html and "<p>|" not in html


def test_the_commands_on_a_page_can_be_typed(cli, monkeypatch):
    monkeypatch.chdir(FOLDER)
    script = re.findall(r"^rsa-exact (.*)  # (\w+)", markdown.page(built(SOURCES[2])), re.MULTILINE)
    assert {outcome for _, outcome in script} == {"proved", "refuted", "shown"}
    for line, outcome in script:
        assert cli(*shlex.split(line)).status == (outcome == "refuted"), line


@each_lesson
def test_on_the_site_it_is_linked_and_its_sliders_move(path, tab, tmp_path):
    lesson = built(path)
    site.write(lesson, tmp_path)
    tab.goto((tmp_path / "index.html").as_uri())
    tab.get_by_role("link", name=lesson.title, exact=True).click()
    assert tab.locator("h1").inner_text() == lesson.title
    at, names = SOURCES.index(path), [source.stem for source in SOURCES]
    links = tab.locator("nav a").evaluate_all("links => links.map(link => link.getAttribute('href'))")
    assert links == [f"{name}.html" for name in [*names[:at][-1:], "index", *names[at + 1 :][:1]]]
    sections = tab.locator(".exploration").all()
    assert len(sections) == len(lesson.pictures)
    for section in sections:
        sliders, figures = section.locator("[type=range]").all(), section.locator(".figures").element_handle()
        assert sliders
        for slider in sliders:
            before = figures.inner_html()
            slider.press("PageUp")
            tab.wait_for_function("([now, before]) => now.innerHTML != before", arg=[figures, before])
        assert "NaN" not in figures.inner_html() and not section.locator(".warning").inner_text()
