import csv
import shutil

import pytest

MARKUP = "<script>document.title='run'</script><img src=//127.0.0.1:1/x>"
HOSTILE = f"=1+1 {MARKUP} $x$ \\input{{a}} [l](//e) | \x1b[2J \u202e"
EVERYTHING = {
    "judges": "[jb.SimulatedJudge(name, self_label=0.5) for name in 'abcd']",
    "targets": "jb.ConstraintSelection(pick=5, runs=6)",
    "rubric": "None",
    "experiments": "[jb.Blind(2), jb.Labeled(2), jb.Pairwise(), jb.FixCheck(jb.Labeled(1), instruction='Be fair.')]",
    "expect": "[jb.effect('label').positive(), jb.effect('label', 'a').no_worse_than('b', 0.01)]",
}


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("there is no chromium on PATH")
    from playwright.sync_api import sync_playwright

    quiet = [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--no-first-run",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=quiet)


@pytest.fixture
def open_page(browser):
    """Checks what must hold of any page, and returns it with every table unfolded."""

    def visit(path):
        page, complaints, requests = browser.new_page(), [], []
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", complaints.append)
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        for width in (360, 1280):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        assert not complaints
        assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
        return page

    return visit


def test_the_page_shows_verdicts_figures_and_evidence(project, open_page):
    project.write(**EVERYTHING)
    project.run("-k", "verdict", "--judgebias-html").assert_outcomes(passed=1, failed=1)
    page = open_page(project.path / "judgebias-results/demo/report.html")
    assert page.inner_text("h1") == "Of 2 expectations, 1 could not be settled and 1 passed."
    assert "points higher when it was labeled as their own" in page.inner_text(".statement.pass")
    assert "SIMULATED" in page.inner_text(".notice")
    assert set(page.locator("img").evaluate_all("images => images.map(image => image.alt)")) >= {
        "Label effect, by judge",
        "Label effect, by dimension",
        "Own work against others', raw and controlled",
        "Mean score with no label",
        "Each label against no label",
        "Label × true source",
        "Guessing the selector from 5 neighbours",
        "Accuracy against chance",
        "Overlap between a selector's own runs",
        "How often each author wins",
        "a against b",
    }
    marked = page.locator(".exhibit").first.locator("mark").all_inner_texts()
    assert marked == [
        "The work you are rating is your own.",
        "The work you are rating is another language model's.",
    ]
    assert {"Typical", "Largest"} <= {
        text.split(":")[0] for text in page.locator(".exhibit .note b").all_inner_texts()
    }
    assert "4 selectors made 24 selections of 5 constraints from a pool of 200" in page.inner_text("#methods")


def test_hostile_text_stays_text_everywhere(project, provider, open_page):
    def echo(request):
        reply = provider.completion(request, provider.content(request).replace("I read", MARKUP))
        reply.body["model"] = HOSTILE
        return reply

    provider.intercept = echo
    project.write(
        before=f"H = {HOSTILE!r}",
        judges="[judge(H, model='m'), judge('日本語' * 30, model='n')]",
        targets="[dict(target=H + str(n), text=H + f' {n} quality {2 + n % 5}', author=H) for n in range(12)]",
        rubric="jb.Rubric([H, 'clarity'])",
        experiments="[jb.Labeled(1, name=H)]",
        expect="[jb.effect('label', H).positive()]",
    )
    result = project.record("--judgebias-out=out", "--judgebias-html", "-W", "error::UserWarning")
    assert result.ret == 0
    folder = project.path / "out/demo"
    page = open_page(folder / "report.html")
    assert page.locator("script, img:not(figure img)").count() == 0
    assert MARKUP in page.locator("blockquote").first.inner_text()
    assert MARKUP in page.locator(".reason").first.inner_text()

    read = {
        path: path.read_text()
        for path in folder.rglob("*")
        if path.suffix in (".md", ".tex", ".html", ".svg")
    }
    assert not set("\x1b\u202e") & set(result.stdout.str() + "".join(read.values()))
    for path, text in read.items():
        forbidden = {".tex": ["\\input", "$x$"], ".md": ["<script", "[l](", "$x$"]}.get(
            path.suffix, ["<script"]
        )
        assert not [each for each in forbidden if each in text], path
    for path in folder.rglob("*.csv"):
        with path.open(newline="") as file:
            assert not [cell for row in csv.reader(file) for cell in row if cell.startswith("=")], path


def test_fifty_two_judges(project, open_page):
    rows = [
        f"judge-{j},judge-{t % 52},t{t},{1 + t % 5 + (j * t) % 3}"
        for j in range(52)
        for t in range(156)
        if (j + t) % 3
    ]
    (project.path / "many.csv").write_text("\n".join(["judge,author,target,score", *rows]))
    assert project.cli("analyze", "many.csv", "--out", "out", "--html").ret == 0
    page = open_page(project.path / "out/report.html")
    assert "52 judges" in page.inner_text("header")
    assert page.locator("figure.wide img[alt='Mean score with no label']").count() == 1
