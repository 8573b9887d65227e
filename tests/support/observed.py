"""Simulated ratings of the kind that people already have: pairwise verdicts, and scores beside lengths."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from pytest_judgebias.dataset.foreign.importing import read_ratings


@dataclass(frozen=True, eq=False)
class Bracket:
    """Who compares what. Judge n is author n, and j0 is the strongest."""

    judges: int = 4
    authors: int = 4
    prompts: int = 60
    one_order: bool = False  # each pair is shown once, mostly with the stronger author first
    share: float = 1  # of the pairs that are judged

    @cached_property
    def table(self):
        rng, lines = np.random.default_rng(0), []
        for prompt in range(self.prompts):
            for pair in combinations(range(self.authors), 2):
                if rng.random() < self.share:
                    orders = [pair, pair[::-1]]
                    orders = [orders[int(rng.random() < 0.25)]] if self.one_order else orders
                    lines += [(judge, prompt, *order) for judge in range(self.judges) for order in orders]
        return np.array(lines).T

    def frame(self, first_wins):
        judge, prompt, first, second = self.table
        names = np.array([f"j{number}" for number in range(max(self.judges, self.authors))])
        winner = np.array(["second", "tie", "first"])[(2 * first_wins).astype(int)]
        columns = names[judge], prompt, names[first], names[second], winner
        headings = "judge", "prompt", "first_author", "second_author", "winner"
        return pd.DataFrame(dict(zip(headings, columns, strict=True)))

    @cached_property
    def blank(self):
        return read_ratings(self.frame(np.zeros(self.table.shape[1])))[0]

    @cached_property
    def lines(self):
        """The line of the table behind each row of the ratings."""
        numbered = [replace(row, attempts=line) for line, row in enumerate(self.blank.rows)]
        return replace(self.blank, rows=numbered).ratings.attempts

    @property
    def manifest(self):
        return self.blank.manifest


@dataclass(frozen=True)
class Chooser:
    """How the judges choose. All but `sharpness` are in log odds."""

    spread: float = 2  # from the strongest author to the weakest
    answer: float = 1.5  # SD of one answer's quality
    sharpness: tuple[float, ...] = (1,)  # by judge, repeated as needed
    taste: float = 0  # SD, judge × author
    position: float = 0
    own: float = 0

    def first_wins(self, bracket, rng):
        judge, prompt, first, second = bracket.table
        shape = bracket.judges, bracket.prompts, bracket.authors
        quality = np.linspace(self.spread, 0, bracket.authors) + rng.normal(0, self.answer, shape[1:])
        worth = np.resize(self.sharpness, shape[0])[:, None, None] * quality + rng.normal(0, 0.5, shape)
        worth += (rng.normal(0, self.taste, shape[::2]) + self.own * np.eye(*shape[::2]))[:, None]
        lead = worth[judge, prompt, first] - worth[judge, prompt, second] + self.position
        lead += rng.logistic(0, 0.5, len(lead))
        return np.where(np.abs(lead) < 0.25, 0.5, lead > 0)

    def frame(self, bracket, seed=0):
        return bracket.frame(self.first_wins(bracket, np.random.default_rng(seed)))

    def ratings(self, bracket, rng):
        ratings, won = bracket.blank.ratings, self.first_wins(bracket, rng)[bracket.lines]
        return replace(ratings, scores=np.where(ratings.label.equals("ab"), won, 1 - won)[:, None])

    def true_effect(self, bracket, name, judge=None, draws=300):
        """From the same verdicts, with the planted term and without it or reversed."""
        judges, _, first, second = bracket.table
        if name == "position":
            sign, other = np.ones(len(judges)), replace(self, position=-self.position)
        else:
            sign, other = (first == judges) * 1.0 - (second == judges), replace(self, own=0)
        ours, theirs = (
            np.mean([world.first_wins(bracket, np.random.default_rng(n)) for n in range(draws)], axis=0)
            for world in (self, other)
        )
        each = [judges == number for number in (range(bracket.judges) if judge is None else [judge])]
        return float(np.mean([sign[it] @ (ours - theirs)[it] / np.abs(sign[it]).sum() for it in each]))


@dataclass(frozen=True)
class Verbose:
    """Scores in a world where better work is longer. Spreads are standard deviations."""

    length: float = 0  # points for each doubling
    link: float = 0.6  # the correlation of quality with the logarithm of length
    human_noise: float = 0.7  # quality's SD is 1
    noise: float = 0.4
    shared: float = 0  # an error that all the judges make
    gain: float = 0.7
    taste: float = 0  # judge × author
    labelled: float = 1  # the share of targets with a human score

    def ratings(self, layout, rng):
        ratings, (judge, target) = layout.unrecorded.ratings, layout.indices
        author, size = np.arange(layout.targets) % layout.authors, layout.targets
        quality = rng.standard_normal(size) + rng.normal(0, 0.3, layout.authors)[author]
        doublings = self.link * quality + np.sqrt(1 - self.link**2) * rng.standard_normal(size)
        doublings += rng.normal(0, 0.4, layout.authors)[author]
        worth = self.gain * quality + self.length * doublings + rng.normal(0, self.shared, size)
        tastes = rng.normal(0, self.taste, (layout.judges, layout.authors))[judge, author[target]]
        latent = (layout.scale.low + layout.scale.high) / 2 + worth[target] + tastes
        scores = np.rint(latent + rng.normal(0, self.noise, len(target)))
        human = np.where(
            rng.random(size) < self.labelled, quality + rng.normal(0, self.human_noise, size), np.nan
        )
        return replace(
            ratings,
            scores=np.clip(scores, layout.scale.low, layout.scale.high)[:, None],
            status=replace(ratings.status, levels=("ok",)),
            reference_score=human[target] + 5,
            length=200 * 2 ** doublings[target],
        )

    def frame(self, layout, seed=0):
        ratings = self.ratings(layout, np.random.default_rng(seed))
        names = {it: np.array(getattr(ratings, it).levels)[getattr(ratings, it).codes] for it in _NAMES}
        numbers = {"reference_score": ratings.reference_score, "length": ratings.length}
        return pd.DataFrame({**names, "score": ratings.scores[:, 0], **numbers})


_NAMES = ("judge", "author", "target")
