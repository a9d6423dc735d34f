"""Public and hidden cases, from an author's function that draws a routine's arguments."""

import json
import zlib
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from pgmgrade.chapter.inline import authors_code
from pgmgrade.suite import Case, Inputs
from pgmlearn.checks.plain import NotPlainError, decode, encode
from pgmlearn.errors import PgmError

POOL = 60  # draws, of which every second is public: a check should miss little that loses marks
FEWEST = 6  # different ones
PUBLIC_CHARACTERS = 300_000  # once the public cases are this long, no more are added
_REPEATED = 5  # the draws that are made twice


class Drawn:
    def __init__(self, inputs: Inputs, folder: Path, source: str) -> None:
        self.source = source  # a cell that declares these inputs and nothing else
        self._inputs, self._folder = inputs, folder
        self._name = inputs.exercise
        self._where = f"{folder.name}: the function that draws inputs for {self._name}"

    @property
    def public(self) -> list[Case]:
        """Cases, smallest first, that depend only on the exercise's name and the function."""
        return [Case(f"example {k}", *x) for k, x in enumerate(self._public.values(), 1)]

    def hidden(self, seed: int) -> list[Case]:
        """The cases of a course's secret seed, smallest first. None of them is public."""
        drawn = self._distinct([1, seed], self._inputs.draws)
        fresh = [arguments for key, arguments in drawn.items() if key not in self._public]
        cases = [Case(f"draw {k}", *arguments) for k, arguments in enumerate(fresh, 1)]
        if len(cases) < 2:
            raise PgmError(f"{self._where} gives too few that are not public. Raise `draws`.")
        return cases

    @cached_property
    def _public(self) -> dict[str, tuple[Any, ...]]:
        pool = self._distinct([0], POOL)
        if not self._distinct([0], _REPEATED).keys() <= pool.keys():
            raise PgmError(
                f"{self._where} must take all its randomness from its argument `rng`, and change "
                "nothing outside itself, or the cases would differ from one run to the next."
            )
        if len(pool) < FEWEST:
            raise PgmError(
                f"{self._where} gave only {len(pool)} different ones in {POOL} draws, so the "
                "public cases would give the answers away. Let `rng` vary them more."
            )
        chosen = list(pool)[::2]
        before = accumulate(map(len, chosen), initial=0)
        return {k: pool[k] for k, n in zip(chosen, before, strict=False) if n < PUBLIC_CHARACTERS}

    def _distinct(self, seed: list[int], count: int) -> dict[str, tuple[Any, ...]]:
        """{the arguments as text: the arguments}, without repeats and shortest first."""
        rng = np.random.default_rng([zlib.crc32(self._name.encode()), *seed])
        drawn = dict(self._draw(rng) for _ in range(count))
        return dict(sorted(drawn.items(), key=lambda item: len(item[0])))

    def _draw(self, rng: np.random.Generator) -> tuple[str, tuple[Any, ...]]:
        with authors_code(self._folder, f"{self._where} fails"):
            drawn = self._inputs.draw(rng)
        if drawn is None:
            raise PgmError(f"{self._where} returns None. Is a `return` missing?")
        arguments = drawn if isinstance(drawn, tuple) else (drawn,)
        is_random = any(isinstance(x, np.random.Generator) for x in arguments)
        if is_random and not self._inputs.options.get("accept"):
            raise PgmError(
                f"{self._where} gives it a generator, so a right answer need not return what the "
                "solution does. Say what counts as right with `accept=`."
            )
        try:
            encoded = encode(list(arguments))
        except NotPlainError as error:
            raise PgmError(
                f"{self._where} returns {error}. A routine takes numbers, text, arrays, plain "
                "containers and the library's values."
            ) from None
        # A copy, in case the next draw alters what this one returned.
        return json.dumps(encoded), tuple(decode(encoded))
