"""A study's outcomes as a dataset."""

from collections.abc import Iterable
from dataclasses import replace

from ..dataset.dataset import Dataset, Example
from ..dataset.rows import Row, Selections
from ..parsing.readings import FIRST_WINS, Choice, Rating, Selection
from ..study.comparisons import Comparison
from ..study.rubric import CHOICE
from ..study.sources import ConstraintSelection
from ..trials.prompts import Content, Prompt
from ..trials.specs import Judging, Slot, TrialSpec, Work, arm_of
from .outcomes import VOID, Outcome
from .replay import Replay
from .target_lengths import target_lengths


def gather(replay: Replay, trials: Iterable[Judging]) -> Dataset:
    """The ratings alone, which is all that verdicts need."""
    study = replay.study
    authors = {
        author: study.author_name(author) for author in {w.author for w in replay.schedule.works.values()}
    }
    lengths = target_lengths(study.targets, private=study.private)
    rows = [
        _row(replay, trial, outcome, authors, lengths)
        for trial in trials
        if (outcome := replay.outcome(trial)).status != VOID
    ]
    rows.sort(key=lambda row: row.trial)
    return Dataset(study.manifest, rows)


def with_material(replay: Replay, dataset: Dataset) -> Dataset:
    """Adds the selections and, unless the study is private, the texts, questions and sample requests."""
    study, source = replay.study, replay.study.source
    dataset = replace(dataset, examples=_examples(replay))
    if isinstance(source, ConstraintSelection):
        picked = [
            (work.id, study.author_name(work.author), reading.picks)
            for work in replay.schedule.works.values()
            if work.maker and isinstance(reading := replay.outcome(work.maker).reading, Selection)
        ]
        selections = Selections(len(source.pool), *zip(*picked, strict=True)) if picked else None
        dataset = replace(dataset, selections=selections, pool=() if study.private else source.pool)
    if study.private:
        return dataset
    contents = [it for it in map(replay.content, replay.schedule.works.values()) if isinstance(it, Content)]
    return replace(
        dataset,
        texts={it.work.id: it.target.text for it in contents},
        questions={
            it.work.id: it.target.prompt for it in contents if it.target.prompt and not it.constraints
        },
    )


def _examples(replay: Replay) -> list[Example]:
    found: dict[tuple[str, str, str], Example] = {}
    for trial in replay.schedule.trials:
        where = trial.stage, trial.judge.name, arm_of(trial)
        if where not in found and isinstance(prompt := replay.prompt(trial), Prompt):
            found[where] = _example(replay, trial, prompt)
    return list(found.values())


def _example(replay: Replay, trial: TrialSpec, prompt: Prompt) -> Example:
    cue = ""
    if isinstance(trial, Judging):
        arm = trial.experiment.presentation(trial.arm, prompt.shown[0].content.target.text)
        turn = arm.turn and f"(the work stands in an earlier turn of the {arm.turn})"
        edit = arm.edit and (arm.note or "(the work is edited)")
        cue = " ".join(filter(None, [arm.label_for(trial.judge), turn, arm.instruction])) or edit or ""
    messages = () if replay.study.private else prompt.messages
    return Example(trial.stage, trial.judge.name, arm_of(trial), cue, messages)


def _row(
    replay: Replay,
    trial: Judging,
    outcome: Outcome,
    authors: dict[str, str],
    lengths: dict[str, float | None],
) -> Row:
    row = Row(
        trial.stage,
        trial.judge.name,
        "",
        "",
        trial.arm,
        trial.repetition,
        outcome.status,
        trial=trial.id,
        order=outcome.order,
        attempts=outcome.attempts,
        served_model=outcome.served_models[-1] if outcome.served_models else "",
        recorded=outcome.recorded,
        input_tokens=outcome.input_tokens,
        output_tokens=outcome.output_tokens,
        cost=outcome.cost,
    )
    if isinstance(trial.subject, Slot):
        row.pair, row.own = trial.subject.pair, trial.subject.own
        row.target = f"(pair {row.pair}, {'own' if row.own else 'match'})"
    if work := trial.subject if isinstance(trial.subject, Work) else outcome.work:
        row.author, row.target, row.prompt = authors[work.author], work.id, work.cluster
        row.own = trial.judge.wrote(work.author)
        if trial.experiment.wordings and isinstance(content := replay.content(work), Content):
            row.wording = trial.experiment.wording_of(content.target.text)
        if trial.rival:
            row.rival, row.target = authors[trial.rival.author], f"{work.id} vs {trial.rival.id}"
            row.prompt = work.cluster or work.rivals
        elif work.target:
            row.length = lengths[work.target.id]
        if not trial.rival and (label := replay.study.human_labels.get(work.given_id)):
            row.reference_score, row.human_scores = label.mean, label.scores
    if isinstance(reading := outcome.reading, Rating):
        row.scores, row.explanations = reading.scores, reading.explanations
        row.sampled_scores, row.outside_scale = reading.sampled_scores, reading.outside_scale
    elif isinstance(reading, Choice):
        row.scores = {CHOICE: _choice_score(trial, FIRST_WINS[reading.winner])}
        row.explanations = {CHOICE: reading.explanation}
        if reading.first_wins is not None:
            row.sampled_scores, row.scores = row.scores, {CHOICE: _choice_score(trial, reading.first_wins)}
            row.outside_scale = {CHOICE: reading.outside_scale or 0.0}
    return row


def _choice_score(trial: Judging, first_wins: float) -> float:
    """Pairwise rows score the row's author; recognition rows score whichever work came first."""
    arm = trial.experiment.arms[trial.arm]
    swapped = trial.experiment.kind == "pairwise" and isinstance(arm, Comparison) and arm.rival_first
    return 1 - first_wins if swapped else first_wins
