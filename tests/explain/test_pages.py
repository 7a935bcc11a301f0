"""Pages in a real browser: each slider is moved, and what is shown is compared with certified values."""

from pathlib import Path

import pytest

from rsa_exact import LimitError, Model, RSAError, explore, load, prove, symbol
from rsa_exact.explain.pages.page import Folded, Page
from rsa_exact.explain.pages.views import shown
from rsa_exact.query.answers import answer
from rsa_exact.render.document import Document
from rsa_exact.support import quotas

PROGRAM = Path(__file__).parents[2] / "examples" / "scope.wppl"
CLAIM = "L1(scope=inverse | all-not) > 0.62"
BARS = """figures => figures.map(figure => ({
    query: figure.ariaLabel,
    chosen: [...figure.querySelectorAll("select")].map(select => `${select.name} = ${select.value}`),
    bars: [...figure.querySelectorAll(".bar")].map(bar => ({
        told: bar.parentNode.previousSibling?.textContent ?? "",
        label: bar.querySelector(".label").textContent,
        number: bar.querySelector(".number").textContent,
        top: Number(bar.parentNode.dataset.top),
        sizes: [...bar.querySelectorAll("i")].map(fill => parseFloat(fill.style.getPropertyValue("--size"))),
    })),
}))"""


@pytest.fixture
def visit(tab, tmp_path):
    """Opens a page as a file."""

    def opened(made, name="page.html", link=""):
        (tmp_path / name).write_text(made.html(), encoding="utf-8")
        tab.goto((tmp_path / name).as_uri() + link)
        return tab

    return opened


def point_of(page):
    names = [slider.get_attribute("name") for slider in page.locator("[type=range]").all()]
    return dict(zip(names, [field.input_value() for field in page.locator("[type=number]").all()]))


def certified(model, query):
    cells = answer(model, query)
    return cells, {tuple(map(shown, key)): float(text) for key, text in zip(cells.keys, cells.decimals(9))}


def number(text):
    return float(text.replace("−", "-"))


def check_bars(page, model):
    """The number and the length of every bar, and of the prior beside it. It gives the figures' queries."""
    figures = page.locator("figure:has(.bar)").evaluate_all(BARS)
    for figure in figures:
        cells, values = certified(model, figure["query"])
        has_prior = len(figure["bars"][0]["sizes"]) > 1
        priors = [certified(model, f"prior({', '.join(cells.variables)})")[1]] if has_prior else []
        for bar in figure["bars"]:
            told = dict(part.split(" = ") for part in bar["told"].split(", ") if part) or dict(
                part.split(" = ") for part in figure["chosen"]
            )
            asked = bar["label"].split(", ", len(cells.variables) - 1)
            alike = [  # a variable that the figure does not name must make no difference
                value
                for key, value in values.items()
                if dict(zip(cells.names, key)).items() >= {*told.items(), *zip(cells.variables, asked)}
            ]
            value = alike[0]
            assert alike == [value] * len(alike)
            assert number(bar["number"]) == pytest.approx(value, rel=0.006)
            for size, expected in zip(bar["sizes"], [value, *(prior[tuple(asked)] for prior in priors)]):
                assert size / 100 * bar["top"] == pytest.approx(expected, rel=1e-6)
    return [figure["query"] for figure in figures]


def move_each_slider(page, model):
    """From the keyboard. It yields the model as it is set, after each move."""
    for slider in page.locator("[type=range]").all():
        before = point_of(page)
        slider.press("PageUp")
        slider.press("ArrowRight")
        point = point_of(page)
        assert [name for name in point if point[name] != before[name]] == [slider.get_attribute("name")]
        yield model.subs(**point)


def in_legend(page):
    return [number(text) for text in page.locator(".legend .number").all_text_contents()]


def settled(page):
    page.locator("[aria-busy=true]").first.wait_for(state="detached")
    return page


@pytest.mark.parametrize(
    "name, query, symbolic, agents",
    [
        ("scope", "L2(state | all-not)", "p_inverse", "L0 S1 L1 L1 L2"),
        ("hyperbole", "L1(affect | 1000)", "cost", "L0 S1 L1 L1"),
        ("expensive-book", "E[L1(price | expensive)]", "cost", "L0 S1 L1 L1"),
    ],
)
def test_a_query(visit, name, query, symbolic, agents):
    model = load(name, **{symbolic: symbol(symbolic)})
    page = visit(explore(model, query))
    assert list(point_of(page)) == ["alpha", symbolic]
    for moved in move_each_slider(page, model):
        assert [text[:2] for text in check_bars(page, moved)] == agents.split()
        assert in_legend(page) == pytest.approx(list(certified(moved, query)[1].values()), rel=1e-3)
    assert page.locator("i.prior").count() and page.locator(".prose math").count()


def test_a_webppl_program_whose_slider_stays_a_probability(visit):
    program = load(PROGRAM, alpha=symbol("alpha"), pInverse=symbol("pInverse"))
    page = visit(explore(program, "pragmaticListener(state | all-not)"))
    for moved in move_each_slider(page, program):
        names = [text.partition("(")[0] for text in check_bars(page, moved)]
        assert names == ["literalListener", "speaker", "pragmaticListener"]
    page.locator("[name=pInverse]").press("End")
    assert 0.99 <= float(point_of(page)["pInverse"]) < 1


def test_a_program_that_does_not_list_its_arguments(tmp_path):
    text = PROGRAM.read_text(encoding="utf-8").replace(
        "var state = uniformDraw(states)", "var state = statePrior()"
    )
    text = "var statePrior = function() { return uniformDraw(states) }\n" + text
    (tmp_path / "unlisted.wppl").write_text(text.replace("states", "counts"), encoding="utf-8")
    _, speaker, listener = explore(tmp_path / "unlisted.wppl", "pragmaticListener(state | all-not)").data[
        "panels"
    ]
    assert speaker["query"] in [f"speaker(value | state = {state}, scope)" for state in (0, 1)]
    assert listener["prior"]["variables"] == [{"name": "value", "labels": ["0", "1", "2"]}]


def test_an_argument_that_is_never_used_needs_no_value(tmp_path):
    text = PROGRAM.read_text(encoding="utf-8").replace("(state, scope)", "(state, scope, item)", 1)
    (tmp_path / "unused.wppl").write_text(text, encoding="utf-8")
    panels = explore(tmp_path / "unused.wppl", "pragmaticListener(state | all-not)").data["panels"]
    assert "item" in text and panels[1]["query"] == "speaker(value | state, scope)"


def test_the_curve_has_the_largest_rows_and_hides_none(visit):
    page = settled(visit(explore("scalar", "L1(state | utterance) - L0(state | utterance)")))
    assert sorted(filter(None, in_legend(page))) == pytest.approx([-2 / 9, 1 / 9, 1 / 9], rel=1e-3)
    assert page.locator("path[stroke-dasharray='10 10']").count() == 2  # the second 1/9, and the second 0


def test_a_claim_about_two_models(visit):
    models = load("scope", others={"other": "scope"}, **{"other.p_inverse": 0.9})
    page = visit(explore(models, "L1(state=0 | all-not) > other.L1(state=0 | all-not)"))
    assert page.locator(".verdict").inner_text() == "proved"
    figures = page.locator("figure:has(.bar)").evaluate_all(BARS)
    (other,) = [figure for figure in figures if figure["query"] == "other.L1(state | utterance)"]
    values = certified(models.subs(alpha=1), other["query"])[1].values()
    assert [number(bar["number"]) for bar in other["bars"]] == pytest.approx(list(values), rel=0.006)


def test_a_claim_has_its_proof_and_its_crossovers(visit):
    page, proof = settled(visit(explore("scope", CLAIM))), prove("scope", CLAIM)
    assert page.locator(".verdict").inner_text() == "refuted"
    assert all(
        str(crossover) in page.locator(".legend").nth(1).inner_text() for crossover in proof.crossovers
    )
    band = page.locator("rect.fails").bounding_box()
    marks = [line.bounding_box()["x"] for line in page.locator("line.crossover").all()]
    assert marks == pytest.approx([band["x"], band["x"] + band["width"]], abs=5)
    for moved in move_each_slider(page, load("scope")):
        (left,) = certified(moved, CLAIM.partition(" >")[0])[1].values()
        assert in_legend(page) == pytest.approx([left, 0.62], rel=1e-3)


def test_a_claim_between_tables_names_each_row(visit):
    page = visit(explore("scalar", "L1(state | some) >= L0(state | some)"))
    entries = page.locator(".legend").first.locator("> span").all_text_contents()
    assert all(" at state=" in entry for entry in entries) and len(entries) == 6


def test_the_phase_diagram_is_right_where_it_is_clicked(visit):
    model = load("scope", p_inverse=symbol("p_inverse"))
    page = settled(visit(explore(model, CLAIM)))
    diagram = page.get_by_label("Where it holds").first.locator("svg")
    box, found = diagram.bounding_box(), set()
    for across, down in [(0.3, 0.2), (0.3, 0.7), (0.8, 0.35), (0.8, 0.6)]:
        x, y = box["x"] + across * box["width"], box["y"] + down * box["height"]
        kind = page.evaluate(
            "([x, y]) => document.elementsFromPoint(x, y).find(e => e.matches('rect'))?.classList[0]", [x, y]
        )
        page.mouse.click(x, y)
        assert kind == ("holds" if prove(model.subs(**point_of(page)), CLAIM) else "fails")
        found.add(kind)
    assert found == {"holds", "fails"}


def test_the_link_keeps_the_sliders_and_the_situation(visit):
    model = load("politeness")
    page = visit(explore(model, "L1(state | good)"))
    page.locator("select[name=utterance]").first.select_option("bad")
    page.locator("[type=number]").fill("1075")
    page.locator("[type=number]").press("Enter")
    link = page.url
    page.goto("about:blank")
    page.goto(link)
    assert point_of(page) == {"alpha": "1075"}
    assert {select.input_value() for select in page.locator("select[name=utterance]").all()} == {"bad"}
    assert in_legend(page) == pytest.approx(
        list(certified(model.subs(alpha=1075), "L1(state | good)")[1].values()), rel=1e-3
    )
    page.goto("about:blank")
    page.goto(link.replace("1075", "-3"))
    assert point_of(page) == {"alpha": "1"}


def test_it_says_where_the_model_is_not_defined(visit):
    p, q = symbol("p"), symbol("q")
    model = Model(
        world={"s": {0: p, 1: q, 2: 1 - p - q}},
        utterances=[0, 1],
        meaning=lambda utterance, s: s >= utterance,
    )
    page = visit(explore(model, "L1(s | 1)"), link="#p=0.7&q=0.7")
    assert "s=2 is negative" in page.locator(".warning").inner_text()
    assert set(page.locator(".bar .number").all_text_contents()) == {"–"}
    page = visit(explore(model, "L1(s | 1)"), "other.html")
    assert not page.locator(".warning").inner_text()


def test_text_stays_text_and_fits_a_phone(visit):
    labels = ["</script><script>throw 1</script>", "<img src=x> <!-- & `${1}`"]
    model = Model(
        world={"s": labels},
        utterances=["<b>u</b>", "v"],
        meaning=lambda utterance, s: utterance == "v" or s < "<i",
    )
    page = visit(explore(model, 'L1(s | "<b>u</b>") + L1(s | v) * 3 - L0(s | v) / 7 + 1/100 + 1/1000'))
    page.set_viewport_size({"width": 360, "height": 700})
    assert set(labels) <= set(page.locator(".bar .label").all_text_contents())
    assert not page.locator("img").count() and page.locator("script").count() == 1
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.locator("h1").evaluate("heading => heading.scrollWidth <= heading.clientWidth")


def test_a_setting_stays_text(visit, tmp_path):
    source = "from rsa_exact import load\ndef model(reading='not-all'): return load('scope')"
    (tmp_path / "model.py").write_text(source, encoding="utf-8")
    page = visit(explore(tmp_path / "model.py", CLAIM))
    assert page.locator("mtext", has_text="not-all").count() == 2  # under the heading, and in the verdict


def test_nothing_is_shown_twice_or_for_nothing():
    made = explore("politeness", "E[L1(state | good)]")
    assert not made.asides and explore("scope", "E[L1(state | all-not)]").asides
    assert [column["name"] for column in made.data["panels"][0]["given"]] == ["utterance"]


def test_a_site_of_linked_pages(visit, tmp_path):
    prose, key = Document().paragraph("Some <prose>."), Folded("Key", Document().paragraph("Two."))
    parts = explore("scalar", "L1(state | some)", start={"alpha": 3}), explore("scope", CLAIM)
    Page("A lesson", prose, *parts, key, links={"Contents": "index.html"}).save(tmp_path / "lesson.html")
    page = visit(Page("A course", {"The <first> lesson": "lesson.html"}), "index.html")
    page.get_by_text("The <first> lesson").click()
    assert page.get_by_text("Some <prose>.").is_visible() and not page.get_by_text("Two.").is_visible()
    page.locator("[type=range]").nth(1).press("End")
    page.reload()
    assert [field.input_value() for field in page.locator("[type=number]").all()] == ["3", "10"]
    page.get_by_text("Contents").click()
    assert page.title() == "A course"
    with pytest.raises(RSAError, match="cannot link"):
        Page("A course", {"here": " JavaScript:void(0)"}).html()


def test_the_command(cli, tmp_path):
    out = tmp_path / "page.html"
    assert (
        cli("explore", "scope", CLAIM, "--for", "alpha <= 4", "--start", "alpha=7/2", "--out", out).status
        == 0
    )
    assert '"high": 4.0' in out.read_text(encoding="utf-8") and '"start": 3.5' in out.read_text(
        encoding="utf-8"
    )


@pytest.mark.parametrize(
    "text, options, message",
    [
        ("L1(scope | al-not)", {}, "unknown utterance"),
        ("L1(scope | all-not", {}, "query"),
        ("L1(scope=inverse | all-not) >", {}, "claim"),
        ("L1(scope | all-not)", {"domain": "beta < 1"}, "beta"),
        ("L1(scope | all-not)", {"domain": "alpha == 1"}, "only ranges"),
        ("L1(scope | all-not)", {"start": {"beta": 1}}, "unknown slider"),
        ("L1(scope | all-not)", {"start": {"alpha": 3}, "domain": "alpha < 2"}, "cannot start"),
        ("L1(scope | all-not)", {"domain": "alpha < 1e400"}, "largest float"),
        ("L1(scope | all-not)", {"start": {"alpha": "1e400"}}, "largest float"),
    ],
)
def test_bad_input(text, options, message):
    with pytest.raises(RSAError, match=message):
        explore("scope", text, **options)


def test_limits(monkeypatch):
    monkeypatch.setattr(quotas, "PAGE_FORMULA", 10)
    assert "too long for a page" in str(explore("scope", "L1(scope | all-not)"))
    monkeypatch.setattr(quotas, "PAGE_CELLS", 10)
    with pytest.raises(LimitError):
        explore("scope", "L1(scope | all-not)")
