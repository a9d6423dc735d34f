"""`practice()`: problems on new numbers, and most often those that the learner got wrong."""

import random
from collections import Counter
from collections.abc import Mapping
from itertools import islice
from numbers import Integral
from typing import Any

from pgmlearn.checks.exercise import chapter_files, load_chapter
from pgmlearn.checks.verdict import CheckStatus
from pgmlearn.errors import did_you_mean
from pgmlearn.problems.versions import Version
from pgmlearn.render.card import Card
from pgmlearn.workbook import saved_progress
from pgmlearn.workbook.kernel import Prose, Refusal, as_name, opened, show
from pgmlearn.workbook.own_numbers import for_practice
from pgmlearn.workbook.problems import verdict

_turns: Counter[str] = Counter()


def practice(what: int | str = 5) -> Any:
    """Set so many problems from the chapters that you have begun, or one problem by its name."""
    chapters = {x: name for name in chapter_files() for x in load_chapter(name).problems}
    if not isinstance(what, Integral):
        if (name := as_name(what)) not in chapters:
            raise Refusal(f"There is no problem named {name!r}.{did_you_mean(name, chapters)}")
        names, size = [name], 1
    else:
        begun = {chapter for chapter in chapter_files() if _is_begun(chapter)}
        names = by_need([x for x in chapters if chapters[x] in begun], saved_progress.owed())
        size = int(what)
    drawn = ((x, version) for x in names if (version := for_practice(chapters[x], x, _turns[x])))
    if not (chosen := dict(islice(drawn, max(size, 0)))):
        why = "A course's kit has practice only for problems whose answer is a number."
        why = why if names else "It comes from the chapters in which you have tried something."
        return show(Card("○ There is nothing to practise", [why]))
    _turns.update(list(chosen))
    import ipywidgets

    return ipywidgets.VBox([_panel(chapters[x], x, version) for x, version in chosen.items()])


def by_need(names: list[str], owed: Mapping[str, int], rng: Any = random) -> list[str]:
    """A weighted shuffle. A problem weighs 1 if mastered, 2 if untried, and 5 or 9 if missed."""
    weights = {name: 1 + 4 * owed[name] if name in owed else 2 for name in names}
    return sorted(names, key=lambda name: rng.expovariate(weights[name]))


def _is_begun(chapter: str) -> bool:
    states = set(saved_progress.read(chapter).values())
    return chapter in opened or bool(states - {CheckStatus.NOT_ATTEMPTED, CheckStatus.BLOCKED})


def _panel(chapter: str, name: str, version: Version) -> Any:
    import ipywidgets

    heading = f"**{load_chapter(chapter).title}**: `{name}`"
    statement = ipywidgets.Output()
    statement.append_display_data(Prose(f"---\n\n{heading}\n\n{version.statement.text}"))
    entry = ipywidgets.Text(description="Answer", placeholder="then Enter", continuous_update=False)
    reply = ipywidgets.Output()
    states: list[str] = []

    def mark(_: Any) -> None:
        state, shown = verdict(name, version, entry.value)
        reply.outputs = ()
        for part in shown:
            reply.append_display_data(part)
        if state != CheckStatus.WRONG_FORM and not states:  # after that, the solution was in view
            states.append(state)
            saved_progress.note_problem(name, state)

    entry.observe(mark, "value")
    return ipywidgets.VBox([statement, entry, reply])
