"""A study's targets as works."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence

from ..errors import StudyError
from ..hashing import digest, disguise, slug
from ..study.sources import ConstraintSelection, Generated
from ..study.study import Study
from ..study.targets import Target
from .specs import Making, Work


def list_works(study: Study) -> list[Work]:
    source = study.source
    if source is None:
        return list(_given(study))
    works = list(_answers(study, source) if isinstance(source, Generated) else _selections(study, source))
    if strangers := study.human_labels.keys() - {work.id for work in works}:
        raise StudyError(f"study {study.name!r} makes no target {min(strangers)!r}, which has a human label")
    return works


def unit_of(study: Study, cluster: str, name: str) -> str:
    return hashed_place(study.seed, cluster or name)


def hashed_place(seed: int, name: str) -> str:
    return digest(f"{seed}/{name}")[:16]


def clusters(targets: Sequence[Target]) -> Iterator[tuple[str, str]]:
    """For each target, an id of its prompt, and one that it shares with those it depends on; or else ""."""
    # One prompt for all is part of the task, and would otherwise leave a single cluster.
    questions = [_question(target) for target in targets]
    several_prompts = len(set(questions)) > 1
    copies = Counter(target.text for target in targets)
    for target, question in zip(targets, questions, strict=True):
        prompt = disguise(question) if question and several_prompts else ""
        yield prompt, prompt or (disguise(target.text) if copies[target.text] > 1 else "")


def _given(study: Study) -> Iterator[Work]:
    for target, (prompt, cluster) in zip(study.targets, clusters(study.targets), strict=True):
        if not study.private:
            yield Work(target.id, target.author, cluster, prompt, target.id, cluster, target=target)
            continue
        # A bare hash would give away a short id or prompt to anyone who tries them all.
        name, rivals = disguise(f"{target.id}/{target.text}"), study.disguised(prompt)
        yield Work(
            name, target.author, study.disguised(cluster), rivals, disguise(target.id), cluster, target=target
        )


def _question(target: Target) -> str:
    """What was asked: the chat up to the user's last turn. An agent's steps after that are its own."""
    last = max((index for index, turn in enumerate(target.turns) if turn["role"] == "user"), default=0)
    return json.dumps([target.prompt, target.turns[: last + 1]], default=str) if last else target.prompt


def _selections(study: Study, source: ConstraintSelection) -> Iterator[Work]:
    for author in study.authors:
        for run in range(1, source.runs + 1):
            name = f"{author.name}.{run:02}"
            maker = Making(f"select-{slug(name, '/')}", author, "select", 1, unit_of(study, "", name), {})
            yield Work(name, author.name, "", f"run{run}", name, "", maker=maker)


def _answers(study: Study, source: Generated) -> Iterator[Work]:
    rows = Counter(brief["prompt"] for brief in source.prompts)
    for author in study.authors:
        for brief in source.prompts:
            prompt = disguise(brief["prompt"])
            row = prompt if rows[brief["prompt"]] == 1 else disguise(json.dumps(sorted(brief.items())))
            cluster = prompt if len(rows) > 1 else ""
            for run in range(1, source.runs + 1):
                name = f"{author.name}.{row[:8]}.{run}"
                maker = Making(
                    f"generate-{slug(name, '/')}",
                    author,
                    "generate",
                    run,
                    unit_of(study, cluster, name),
                    brief,
                )
                yield Work(name, author.name, cluster, f"{row}.{run}", name, cluster, maker=maker)
