"""The refusals that the library raises on purpose. Each is a `PgmError`."""

from collections.abc import Iterable


class PgmError(ValueError):
    """Input that cannot be used. The message names the cause and, if there is one, the remedy."""


class TooLargeError(PgmError):
    """A file, table or clique is past a stated limit."""


class ImpossibleCaseError(PgmError):
    """A case has probability zero, so nothing can be inferred from it. `case` is its position."""

    case: int


class MendelianError(PgmError):
    """Phenotypes that are impossible whatever the map. `loci` is {family: its faulty loci}."""

    def __init__(self, loci: dict[str, list[str]]) -> None:
        places = [f"family {family} at {', '.join(names)}" for family, names in loci.items()]
        super().__init__(
            f"Mendelian error in {'; '.join(places)}. No inheritance fits those phenotypes, given "
            "the allele frequencies and penetrances. Correct them, or mark them unknown with 0."
        )
        self.loci = loci


def check_number(count: int, limit: int, things: str, where: str) -> None:
    """Refuse a file, a table or a variable (`where`) that has too many of these things."""
    if count > limit:
        raise TooLargeError(f"{where} has more {things} than the limit of {limit:,}.")


def did_you_mean(word: object, choices: Iterable[str]) -> str:
    """Return " Did you mean 'x'?" for the nearest choice, or "" if none is near.

    >>> did_you_mean("godo", ["good", "poor"])
    " Did you mean 'good'?"
    """
    from difflib import get_close_matches

    folded = {choice.casefold(): choice for choice in choices}
    near = get_close_matches(str(word).casefold(), folded, n=1, cutoff=0.5)
    return f" Did you mean {folded[near[0]]!r}?" if near else ""
