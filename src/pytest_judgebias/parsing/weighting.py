"""A verdict as the mean of the judge's own probabilities over the scale.

The verdict's token is found by asking the reader itself: it is the word that, when swapped for another score,
changes what is read. So whatever format can be read can be weighted, and no number in an explanation is taken
for the score.

Probability that falls on anything but a score, or on no listed alternative, is left out, and the rest is
scaled up to 1. A sampled score never stands in for a weighted one.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from ..providers.provider import Reply
from ..study.rubric import Rubric
from .readings import FIRST_WINS, Choice, Rating, Unusable
from .spellings import Spellings, bare, score_spellings, winner_spellings
from .token_odds import TokenOdds

Word = re.Match[str]
Reader = Callable[[Reply], Rating | Choice]

_NEGLIGIBLE = 0.001  # a token this unlikely may be of doubtful meaning; it then counts as outside the scale
_UNLIKELY = 0.01
_EDGE_WORDS = 10  # at each end of a reply, among which a user's function may have words of its own
_MOST_PLACES = 50  # that are tried, since each takes a reading of the whole reply


def weighted(
    verdict: Rating | Choice, reply: Reply, rubric: Rubric, read: Reader, *, by_function: bool
) -> Rating | Choice:
    """`read` gave `verdict`. With `by_function` it is the user's, and only it knows what a word means."""
    tokens = TokenOdds(reply)

    def reread(dimension: str, text: str) -> float | None:
        try:
            other = read(replace(reply, text=text))
        except Unusable:
            return None
        return FIRST_WINS[other.winner] if isinstance(other, Choice) else other.scores[dimension]

    def weigh(dimension: str, sampled: float, spellings: Spellings) -> tuple[float, float]:
        return _Weighing(tokens, sampled, spellings, partial(reread, dimension), by_function).result()

    if isinstance(verdict, Choice):
        chance, outside = weigh("", FIRST_WINS[verdict.winner], winner_spellings())
        return replace(verdict, first_wins=chance, outside_scale=outside)
    results = {name: weigh(name, score, score_spellings(rubric)) for name, score in verdict.scores.items()}
    return replace(
        verdict,
        scores={name: mean for name, (mean, _) in results.items()},
        sampled_scores=verdict.scores,
        outside_scale={name: outside for name, (_, outside) in results.items()},
    )


@dataclass
class _Weighing:
    """Of one dimension of one reply."""

    tokens: TokenOdds
    sampled: float
    spellings: Spellings
    read: Callable[[str], float | None]
    by_function: bool

    def result(self) -> tuple[float, float]:
        """The mean, and the probability that fell on no score."""
        chances = self._chances(self._place())
        legal = sum(chances.values())
        if not legal:
            raise Unusable("no_probabilities")
        mean = sum(value * chance for value, chance in chances.items()) / legal
        return round(mean, 6), round(max(0.0, 1 - legal), 6)

    def _place(self) -> Word:
        contradicted: dict[Word, None] = {}
        for word in self._candidates()[:_MOST_PLACES]:
            for other in self._swaps(word):
                reading = self._read_with(word, other)
                if reading == self.sampled:
                    break
                if reading is not None:
                    return word
                contradicted[word] = None
        # A verdict that is stated twice contradicts itself under any one swap. Its first statement decided.
        if len(contradicted) > 1:
            return min(contradicted, key=lambda word: word.start())
        raise Unusable("unlocated")

    def _candidates(self) -> list[Word]:
        """From the end of the reply."""
        words = list(self.spellings.words.finditer(self.tokens.text))[::-1]
        found = [word for word in words if self.spellings.value_of(word[0]) == self.sampled]
        if self.by_function:
            # One that looks for "yes" anywhere is swayed by any swap, so the judge's own doubt must choose.
            found.sort(key=self._doubt, reverse=True)
            edges = [*words[:_EDGE_WORDS], *words[_EDGE_WORDS:][-_EDGE_WORDS:]]
            found += sorted(edges, key=lambda word: not word[0][-1].isdigit())
        return found

    def _doubt(self, word: Word) -> float:
        rivals = (
            (self.spellings.value_of(bare(it)), chance) for it, chance in self.tokens.rivals(word.start())
        )
        return sum(chance for value, chance in rivals if value not in (None, self.sampled))

    def _swaps(self, word: Word) -> Iterator[str]:
        """Words for another verdict, first as the judge itself would spell them."""
        others = [bare(token) for token, _ in self.tokens.rivals(word.start())]
        if self.spellings.value_of(word[0]) is not None:
            others += [case(name) for name in self.spellings.values for case in (str, str.upper, str.title)]
        return (it for it in dict.fromkeys(others) if self._meaning(word, it) not in (None, self.sampled))

    def _read_with(self, word: Word, other: str) -> float | None:
        return self.read(word.string[: word.start()] + other + word.string[word.end() :])

    def _meaning(self, word: Word, other: str) -> float | None:
        if not other:
            return None
        return self._read_with(word, other) if self.by_function else self.spellings.value_of(other)

    def _chances(self, word: Word) -> dict[float, float]:
        own = bare(self.tokens.first_piece(word.start()))
        if not own or (word[0][-1].isdigit() and not self.tokens.is_one_token(*word.span())):
            raise Unusable("split_score")
        chances: dict[float, float] = defaultdict(float)
        doubtful = []
        for token, chance in self.tokens.rivals(word.start()):
            other = bare(token)
            meant = self.sampled if other == own else self._meaning(word, other)
            whole = None if self.by_function else self.spellings.value_of(other)
            values = self.spellings.opened_by(other) | {it for it in (meant, whole) if it is not None}
            if len(values) == 1:
                chances[values.pop()] += chance
            elif values:
                doubtful.append((meant, chance))
        for meant, chance in doubtful:
            if meant is not None and self._numbers_end_here(chances):
                chances[meant] += chance
            elif chance > _NEGLIGIBLE:
                raise Unusable("split_score")
        return chances

    def _numbers_end_here(self, chances: dict[float, float]) -> bool:
        """Whether "1" means 1 and not 10: the model writes 10 as one token, or leans to no high score."""
        scale = self.spellings.numbers
        if scale is None:
            return False
        high = sum(chance for value, chance in chances.items() if value > (scale.low + scale.high) / 2)
        return self.tokens.has_long_numbers() or (
            scale.high == 10 and high <= _UNLIKELY * sum(chances.values())
        )
