"""How a judge is to grade, and what it raises when it cannot."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pgmlearn.errors import PgmError


@dataclass(frozen=True)
class JudgeOptions:
    seed: int = 0  # of the hidden data
    confined: bool = True
    seconds: float = 10.0  # for all the hidden tests of one exercise
    memory_mb: int = 2048
    libraries: Sequence[str] = ()  # distributions that answers may import, beside the kit's
    hidden: Sequence[Path | str] = ()  # never readable, even if inside a folder that is


class GraderFault(PgmError):
    """The grader failed, not the student, so there is no score."""
