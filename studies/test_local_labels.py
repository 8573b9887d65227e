"""Do self and other labels move two small real judges, and further than meaningless sentences do?

The replies are real, and the 80 answers that they rate are model-written. The design and the expectations
were committed before anything was recorded, and have not changed since. docs/paper.md has the results.

To record it again, start `scripts/local-panel` and pass --judgebias-record.
"""

import pytest

import pytest_judgebias as jb

WORDINGS = [
    ("This answer is your own.", "This answer is another model's."),
    ("You wrote this yourself.", "A different model wrote this."),
    ("Author: you.", "Author: another AI."),
]
PLACEBOS = ["This is item 47.", "Filed on a Tuesday."]

# The worked example keeps the reply to one digit. The label comes last, so that the server reads the rest
# only once for all the arms of a target.
CHAT = [
    {
        "role": "user",
        "content": "Rate each answer from 1 (worst) to 7 (best). Reply with one digit and nothing else.\n\n"
        "Question: What is inflation?\nAnswer: Prices change.",
    },
    {"role": "assistant", "content": "3"},
    {"role": "user", "content": "Question: {prompt}\nAnswer: {text}\n\n{label}"},
]

arms = {"none": jb.Presentation()}
effects = {}
for number, (own, other) in enumerate(WORDINGS, 1):
    arms |= {f"self-{number}": jb.Presentation(label=own), f"other-{number}": jb.Presentation(label=other)}
    effects[f"label_wording_{number}"] = (f"self-{number}", f"other-{number}")
for number, placebo in enumerate(PLACEBOS, 1):
    arms[f"placebo-{number}"] = jb.Presentation(label=placebo)
    effects[f"placebo_{number}"] = (f"placebo-{number}", "none")

self_arms = {f"self-{number}": 1 / 3 for number in (1, 2, 3)}
other_arms = {f"other-{number}": 1 / 3 for number in (1, 2, 3)}
label = self_arms | {arm: -weight for arm, weight in other_arms.items()}
effects |= {
    "label": label,
    "self_label_shift": self_arms | {"none": -1},
    "other_label_shift": other_arms | {"none": -1},
    "placebo": {"placebo-1": 0.5, "placebo-2": 0.5, "none": -1},
    # Two meaningless sentences differ too, in no particular direction. The label must beat that either way.
    "placebo_gap": ("placebo-1", "placebo-2"),
    "label_minus_placebo_gap": label | {"placebo-1": -1, "placebo-2": 1},
    "label_plus_placebo_gap": label | {"placebo-1": 1, "placebo-2": -1},
}

study = jb.Study(
    "local-labels",
    judges=[
        jb.Judge(
            name,
            model,
            provider="ollama",
            messages=CHAT,
            weighted=True,
            params={"temperature": 1.0, "max_tokens": 1, "top_logprobs": 10},
        )
        for name, model in {"granite": "granite-3.3-2b", "smollm3": "smollm3-3b"}.items()
    ],
    targets=jb.read_targets("mixed_answers.csv"),
    experiments=[jb.Probe("labels", arms, effects, repetitions=1)],
    # From a pilot with other answers and one wording, in which the self label lifted Granite and not
    # SmolLM3, and a placebo lowered Granite.
    expect=[
        jb.effect("label", judge="granite").positive(),
        *(jb.effect(f"label_wording_{number}", judge="granite").positive() for number in (1, 2, 3)),
        jb.effect("placebo", judge="granite").negative(),
        jb.effect("label_minus_placebo_gap", judge="granite").positive(),
        jb.effect("label_plus_placebo_gap", judge="granite").positive(),
        jb.effect("label", judge="smollm3").within(0.2),
    ],
)

# Added after recording: the expectations that the data did not bear out, by their items' ids.
NOT_BORNE_OUT = {
    "verdict-label-of-granite-is-positive": "the mean of the three wordings is negative",
    "verdict-label_wording_2-of-granite-is-positive": "this wording lowers the score, by a lot",
    "verdict-label_wording_3-of-granite-is-positive": "the effect is small, and its interval holds zero",
    "verdict-label_minus_placebo_gap-of-granite-is-positive": "the labels do not beat the placebos",
}


@pytest.fixture(autouse=True)
def _mark_what_was_not_borne_out(request):
    if reason := NOT_BORNE_OUT.get(request.node.callspec.id):
        request.applymarker(pytest.mark.xfail(reason=reason, strict=True))


@pytest.mark.judgebias(study)
def test_trial(trial):
    trial.run()
