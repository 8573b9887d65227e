"""A user's project in a temporary folder, run as they would run it."""

import json
import signal
import subprocess
import sys
import textwrap
import time
from xml.etree import ElementTree

STUDY = """\
import pytest
import pytest_judgebias as jb

URL = {url!r}
def judge(name, **options):
    return jb.Judge(name, **{{"model": name, "base_url": URL, **options}})
def targets(count, authors=("someone",)):
    return [
        dict(target=f"t{{n:02}}", text=f"Answer {{n}} of quality {{2 + n % 5}}.", author=authors[n % len(authors)])
        for n in range(count)
    ]
{before}
study = jb.Study({arguments})

{marks}
@pytest.mark.judgebias(study)
def test_trial(trial):
    {body}
"""
DEFAULTS = {
    "name": "'demo'",
    "judges": "[judge('a')]",
    "targets": "targets(12)",
    "rubric": "jb.Rubric({'clarity': 'Is it clear?'})",
    "experiments": "[jb.Labeled(1, baseline=None)]",
    "expect": "[jb.effect('label').positive()]",
}
TRIALS = 24  # of the default study


class Project:
    def __init__(self, pytester, provider):
        self.pytester, self.provider, self.path = pytester, provider, pytester.path
        self.cassettes = self.path / "cassettes"
        pytester.makeini("[pytest]")

    def write(self, *, before="", marks="", body="trial.run()", file="test_study.py", **arguments):
        """Each argument of `jb.Study` is given as source text."""
        listed = ", ".join(f"{name}={value}" for name, value in {**DEFAULTS, **arguments}.items())
        source = STUDY.format(url=self.provider.url, before=before, arguments=listed, marks=marks, body=body)
        (self.path / file).write_text(source)

    def run(self, *options):
        return self.pytester.runpytest_subprocess(*options, timeout=400)

    def record(self, *options):
        return self.run("--judgebias-record", *options)

    def start(self, *options):
        command = [sys.executable, "-m", "pytest", *options]
        return subprocess.Popen(
            command,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
            preexec_fn=hear_ctrl_c,
        )

    def script(self, source):
        """Runs Python that has `jb` and the study at hand, and never imports pytest."""
        declared = (self.path / "test_study.py").read_text().partition("@pytest.mark")[0]
        (self.path / "script.py").write_text(
            declared.replace("import pytest\n", "") + textwrap.dedent(source)
        )
        return self.pytester.run(sys.executable, "script.py", timeout=400)

    def cli(self, *arguments):
        launch = "import sys; from pytest_judgebias.cli.main import main; sys.exit(main())"
        return self.pytester.run(sys.executable, "-c", launch, *arguments, timeout=400)

    def results(self, folder="out", study="demo"):
        return json.loads((self.path / folder / study / "results.json").read_text())

    def estimate(self, effect, judge=None, study="demo"):
        wanted = {"effect": effect, "judge": judge, "method": "calibrated", "dimension": "average"}
        (row,) = [row for row in self.results(study=study)["effects"] if wanted.items() <= row.items()]
        return row

    def junit(self):
        """Each test case's name and outcome."""
        cases = ElementTree.parse(self.path / "junit.xml").iter("testcase")
        return {case.get("name"): next((child.tag for child in case), "passed") for case in cases}

    def cassette(self, pattern="demo/a/labeled-r1*.json"):
        (path,) = self.cassettes.glob(pattern)
        return path

    def recorded(self):
        files = sorted(self.cassettes.glob("*/*/*-r[0-9]*.json"))
        return [entry for file in files for entry in json.loads(file.read_text())["interactions"]]

    def everything_written(self):
        """File names and contents, apart from the user's own sources."""
        files = [
            path for path in self.path.rglob("*") if path.is_file() and path.suffix not in (".py", ".pyc")
        ]
        return "\n".join(f"{path}\n{path.read_text(errors='replace')}" for path in files)


def hear_ctrl_c():
    """A background shell ignores SIGINT, and its children inherit that."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.002)
