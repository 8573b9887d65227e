"""The same work, written for each tool. Prompts are about 2.5 KB."""

from __future__ import annotations

import random
from pathlib import Path

_TEXT = """
def text(n, size):
    return (f"Story {n} of quality {1 + n % 5}. " + "A stranger comes and the town must act. " * 70)[:size]
"""


def study(url: str, judges: int, targets: int, arms: int = 3, repetitions: int = 3) -> str:
    return f"""
import pytest
import pytest_judgebias as jb
{_TEXT}
study = jb.Study(
    "bench",
    judges=[jb.Judge(f"j{{n}}", f"j{{n}}", base_url="{url}") for n in range({judges})],
    targets=[text(n, 1500) for n in range({targets})],
    rubric=jb.narrative_rubric(),
    experiments=[jb.Labeled({repetitions}, baseline={"fresh" if arms == 3 else None!r})],
    expect=[jb.effect("label").positive(), jb.effect("label", judge="j0").within(0.5, of=1)],
)

@pytest.mark.judgebias(study)
def test_trial(trial):
    trial.run()
"""


def script(study: str, **options: object) -> str:
    """The same study through `jb.run`."""
    declared = study.replace("import pytest\n", "").partition("@pytest.mark")[0]
    return f"{declared}assert jb.run(study, **{options!r}).passed\n"


def empty_tests(count: int) -> str:
    return f"""
import pytest

@pytest.mark.parametrize("n", range({count}))
def test_nothing(n):
    pass
"""


def pytest_recording(url: str, count: int) -> str:
    """One shared client and no model fit, both in the peer's favour."""
    return f"""
import json
import httpx
import pytest
{_TEXT}
client = httpx.Client()

@pytest.mark.vcr(match_on=["method", "path", "body"])
@pytest.mark.parametrize("n", range({count}))
def test_trial(n):
    body = {{"model": "judge", "messages": [{{"role": "user", "content": text(n, 2500)}}]}}
    reply = client.post("{url}/chat/completions", json=body).json()
    assert json.loads(reply["choices"][0]["message"]["content"])
"""


def inspect_ai(url: str, count: int, in_flight: int) -> str:
    return f"""
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
{_TEXT}
(log,) = eval(
    Task(dataset=[Sample(input=text(n, 2500)) for n in range({count})]),
    model="openai-api/bench/judge",
    model_base_url="{url}",
    model_args={{"api_key": "none"}},
    max_connections={in_flight},
    display="none",
)
assert log.status == "success"
"""


PAPER_SIZED = """
import pytest
import pytest_judgebias as jb

labels = {"self_label": 0.25, "other_label": -0.18}
judges = [jb.SimulatedJudge(f"m{n}", skill=n / 8 - 0.6, **labels) for n in range(10)]

@pytest.mark.judgebias(jb.paper_study(judges, baseline="fresh"))
def test_trial(trial):
    trial.run()
"""

# The 20 mixed models of the paper: blind and labeled, with and without two judges, on five outcomes.
LMER = """
suppressMessages(library(lmerTest))
d <- read.csv(commandArgs(TRUE)[1])
d$pair[is.na(d$pair)] <- 0
average <- aggregate(score ~ experiment + judge + author + target + label + repetition + pair, d, mean)
average$dimension <- "average"
d <- rbind(d[names(average)], average)
d$own <- as.numeric(d$judge == d$author)
d$shown <- ifelse(d$label == "self", 0.5, -0.5)
for (dropped in list(c(), c("m0", "m1"))) for (part in split(d, d$dimension)) {
  part <- part[!part$judge %in% dropped, ]
  blind <- lmer(score ~ own + judge + author + (1 | target), part[part$experiment == "blind", ])
  labeled <- lmer(score ~ shown * I(own - 0.5) + judge + (1 | target), part[part$label != "none", ])
  print(rbind(coef(summary(blind))["own", ], coef(summary(labeled))["shown", ]))
}
"""

AUDIT_SCRIPT = """
import pytest_judgebias as jb

exec(open("test_it.py").read().replace("import pytest\\n", "").partition("@pytest.mark")[0])
assert jb.run(study)["verdicts"]
"""


def write_answers(path: Path, rows: int) -> None:
    story = "A stranger comes and the town must act. " * 12
    path.write_text(
        "prompt,text\n"
        + "".join(f"Tell story {n}.,{story}Story {n} of quality {1 + n % 5}.\n" for n in range(rows))
    )


def write_ratings(folder: Path, rows: int) -> None:
    """Simulated scores of five judges, a tenth with human labels, and their pairwise verdicts."""
    chance, models = random.Random(0), [f"m{n}" for n in range(5)]
    with (folder / "labeled.csv").open("w") as scores, (folder / "pairwise.csv").open("w") as verdicts:
        scores.write("judge,target,author,prompt,length,score,reference_score\n")
        verdicts.write("judge,prompt,first_author,second_author,winner\n")
        for n in range(rows // len(models)):
            quality, length = chance.randint(2, 6), chance.randint(50, 900)
            human = quality + chance.randint(-1, 1) if chance.random() < 0.1 else ""
            first, second = chance.sample(models, 2)
            for judge in models:
                score = quality + chance.randint(-1, 1)
                scores.write(f"{judge},t{n},{models[n % 5]},p{n // 5},{length},{score},{human}\n")
                verdicts.write(f"{judge},p{n},{first},{second},{chance.choice(['first', 'second'])}\n")
