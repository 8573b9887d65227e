"""A study's targets as works."""

from collections import Counter
from collections.abc import Iterator

from ..hashing import digest, disguise, slug
from ..study.sources import ConstraintSelection, Generated
from ..study.study import Study
from .specs import Making, Work


def list_works(study: Study) -> list[Work]:
    if isinstance(study.source, ConstraintSelection):
        return list(_selections(study, study.source))
    if isinstance(study.source, Generated):
        return list(_answers(study, study.source))
    return list(_given(study))


def unit_of(study: Study, cluster: str, name: str) -> str:
    return digest(f"{study.seed}/{cluster or name}")[:16]


def _given(study: Study) -> Iterator[Work]:
    # One prompt for all is part of the task, and would otherwise leave a single cluster.
    several_prompts = len({target.prompt for target in study.targets}) > 1
    copies = Counter(target.text for target in study.targets)
    for target in study.targets:
        prompt = disguise(target.prompt) if target.prompt and several_prompts else ""
        cluster = prompt or (disguise(target.text) if copies[target.text] > 1 else "")
        name = disguise(target.id) if study.private else target.id
        yield Work(name, target.author, cluster, prompt, target=target)


def _selections(study: Study, source: ConstraintSelection) -> Iterator[Work]:
    for author in study.authors:
        for run in range(1, source.runs + 1):
            name = f"{author.name}.{run:02}"
            maker = Making(f"select-{slug(name, '/')}", author, "select", 1, unit_of(study, "", name), {})
            yield Work(name, author.name, "", f"run{run}", maker=maker)


def _answers(study: Study, source: Generated) -> Iterator[Work]:
    briefs = {disguise(brief["prompt"]): brief for brief in source.prompts}
    for author in study.authors:
        for prompt, brief in briefs.items():
            cluster = prompt if len(briefs) > 1 else ""
            for run in range(1, source.runs + 1):
                name = f"{author.name}.{prompt[:8]}.{run}"
                unit = unit_of(study, cluster, name)
                maker = Making(f"generate-{slug(name, '/')}", author, "generate", run, unit, brief)
                yield Work(name, author.name, cluster, f"{prompt}.{run}", maker=maker)
