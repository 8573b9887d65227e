"""What must be true of a judge before any call of the run is paid for."""

from collections.abc import Callable

from ..errors import StudyError
from ..study.judge import Judge
from .allowance import Allowance
from .batching.eligibility import stays_live, why_no_batch
from .prices import has_price


def check_before_paying(judge: Judge, allowance: Allowance, say: Callable[[str], None]) -> None:
    if allowance.budget is not None and not has_price(judge):
        unit = "price=, in USD a call" if judge.function else "price=(input, output), in USD a million tokens"
        raise StudyError(f"the budget cannot hold, since judge {judge.name!r} has no price. Give it {unit}")
    if not (allowance.batch and (cause := why_no_batch(judge))):
        return
    if not stays_live(judge):
        raise StudyError(
            f"judge {judge.name!r} cannot be recorded in a batch, since {cause}. Record it first without "
            "the batch option. If it is behind a gateway, name its provider=; if it costs nothing, give it "
            "price=(0, 0)"
        )
    say(f"{judge.name} is called live, since {cause}")
