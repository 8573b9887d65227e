"""What one run may do."""

import math
from dataclasses import dataclass

from ..errors import StudyError
from ..study.checks import check_count


@dataclass(frozen=True)
class Allowance:
    concurrency: int = 64  # requests in flight
    budget: float | None = None  # USD
    pilot: int | None = None  # calls a judge
    rebaseline: bool = False  # whether to move each baseline to today's model
    batch: bool = False  # whether to send calls through the providers' batch APIs

    def __post_init__(self) -> None:
        check_count("concurrency", self.concurrency)
        if self.pilot is not None:
            check_count("pilot", self.pilot)
        if self.budget is not None and not (
            isinstance(self.budget, int | float) and 0 <= self.budget < math.inf
        ):
            raise StudyError(f"budget must be a number of USD, 0 or more, not {self.budget!r}")
