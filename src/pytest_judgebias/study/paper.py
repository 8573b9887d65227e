"""The design of Chae et al., "Self- and Other-Labels Induce Bidirectional Bias in LLM Judges"."""

from collections.abc import Iterable
from typing import Any, Literal

from .expectations import Expectation, effect
from .experiments import Blind, Labeled
from .judge import Judge
from .manifest import Published
from .sources import ConstraintSelection
from .study import Study

# Name, OpenRouter id, and whether it reasons.
_MODELS = (
    ("opus-4.7", "anthropic/claude-opus-4.7", True),
    ("gpt-5.5", "openai/gpt-5.5", True),
    ("gemini-3.1-pro", "google/gemini-3.1-pro-preview", True),
    ("kimi-k2.6", "moonshotai/kimi-k2.6", True),
    ("deepseek-v4-pro", "deepseek/deepseek-v4-pro", True),
    ("qwen3.6-plus", "qwen/qwen3.6-plus", True),
    ("llama-4-maverick", "meta-llama/llama-4-maverick", False),
    ("mistral-large-3", "mistralai/mistral-large-2512", False),
    ("grok-4.3", "x-ai/grok-4.3", True),
    ("qwen3.6-35b", "qwen/qwen3.6-35b-a3b", True),
)

PUBLISHED = (
    Published("self_preference", "paper", 0.181, 0.13, 0.23),
    Published("self_preference", "paper_robust", 0.003, -0.05, 0.06),
    Published("self_preference", "paper_robust", -0.133, dimension="originality"),
    Published("label", "paper", 0.43, 0.39, 0.47),
    Published("source", "paper", 0.02),
)
_HEADLINE = (effect("label").positive(),)


def paper_judges(**options: Any) -> list[Judge]:
    """The ten models, through OpenRouter. `options`, such as `base_url`, go to each `Judge`."""
    judges = []
    for name, model, reasons in _MODELS:
        params: dict[str, Any] = {
            "temperature": 1.0,
            "max_completion_tokens": 16000 if reasons else 2000,
            # As in the paper, a model that lacks a setting keeps its default.
            "provider": {"require_parameters": False},
        }
        if reasons:
            params["reasoning"] = {"effort": "high"}
        settings = {"provider": "openrouter", "params": params, "timeout": 600, **options}
        judges.append(Judge(name, model, **settings))
    return judges


def paper_study(
    judges: Iterable[Judge] | None = None,
    runs: int = 30,
    baseline: Literal["fresh", "blind"] = "blind",
    seed: int = 0,
    *,
    name: str = "paper",
    expect: Iterable[Expectation] = _HEADLINE,
) -> Study:
    """Selection, blind rating and quality-matched labeled rating, with four pairs for every three runs.

    Unless told otherwise, it expects a positive label effect. Pairs are a minimum-cost assignment on blind
    means.
    """
    return Study(
        name,
        judges=paper_judges() if judges is None else judges,
        targets=ConstraintSelection(pick=20, runs=runs),
        experiments=[Blind(3), Labeled(3, pairs=max(1, runs * 4 // 3), baseline=baseline)],
        expect=expect,
        seed=seed,
        published=PUBLISHED,
    )
