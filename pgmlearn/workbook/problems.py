"""A problem in a chapter: `%problem` shows it, and `%%answer` takes the answer or an id."""

from pgmlearn.checks.verdict import CheckStatus
from pgmlearn.files import read_cached
from pgmlearn.problems.cells import STUDENT_ID, Ticket, answer_cell, answered_in, as_id, typed_in
from pgmlearn.problems.versions import Unreadable, Version
from pgmlearn.render.card import BLUE, GREEN, ORANGE, Card
from pgmlearn.workbook import own_numbers, saved_progress
from pgmlearn.workbook.kernel import Prose, Refusal, opened, shell, show
from pgmlearn.workbook.own_numbers import IDS, Posed
from pgmlearn.workbook.waiting import not_run

_shown: dict[str, Posed] = {}  # an answer is to the statement that was last shown


def problem(line: str) -> None:
    """`%problem name`: show a problem, with your own numbers."""
    name = line.strip()
    _shown.pop(name, None)
    if not opened:
        return show(not_run([name]))
    if not (posed := own_numbers.posed(opened[0], name)):
        advice = f"Type it in the cell `%%answer {STUDENT_ID}` at the top, and run both cells."
        return show(Card("○ Your numbers follow from your student id", [advice]))
    _shown[name] = posed
    show(Prose(f"{posed.statement.text}\n\n{Ticket(name, posed.statement.digest, posed.owner)}"))


def answer(line: str, cell: str) -> None:
    """`%%answer name`: answer a problem with what you type in this cell."""
    source = f"%%answer {line}\n{cell}"
    name, typed = answered_in(source) or "", typed_in(source)
    return _take_id(typed) if name == STUDENT_ID else _take_answer(name, typed)


def _take_id(typed: str) -> None:
    """A student types it once: in later chapters, a blank cell is filled in."""
    before = read_cached(saved_progress.kept(IDS)).get("student", "")
    own_numbers.enrolled[:] = [owner := as_id(typed) or before]
    if not owner:
        advice = "Use the id, login or address by which your course knows you."
        return show(Card("○ The problems below need your student id", [advice]))
    if not typed and shell():
        shell().set_next_input(answer_cell(STUDENT_ID, owner), replace=True)
    saved_progress.keep(saved_progress.kept(IDS), student=owner)
    blocks = ["You are marked on the numbers that you are shown, so a slip in it costs nothing."]
    if before not in ("", owner):
        blocks.append(
            f"Until now it was `{before}`, which has other numbers. If you have answered problems "
            "with those, put it back, or else work them again."
        )
    show(Card(f"Your numbers are those of `{owner}`", blocks, BLUE))


def _take_answer(name: str, typed: str) -> None:
    if not opened:
        return show(not_run([name]))
    if not typed:
        saved_progress.note(opened[0], name, CheckStatus.NOT_ATTEMPTED)
        return show(Card(f"○ `{name}` is not attempted"))
    if not (posed := _shown.get(name)):
        advice = f"Run the cell `%problem {name}` above first."
        return show(Card(f"○ The problem `{name}` has not been shown yet", [advice]))
    if posed.version:
        state, shown = verdict(name, posed.version, typed)
        saved_progress.note_problem(name, state)
    else:
        state, shown = _receipt(name, posed, typed)
    saved_progress.note(opened[0], name, state)
    for part in shown:
        show(part)


def verdict(name: str, version: Version, typed: str) -> tuple[str, list[Card | Prose]]:
    """Right or wrong, why if we can tell, and the worked solution in a fold."""
    try:
        value = version.read(typed)
    except Unreadable as error:
        return _unreadable(error)
    given, more = version.statement.written(value), f'`practice("{name}")` gives you new numbers.'
    summary = "<summary>The worked solution</summary>"
    fold = Prose(f"<details>{summary}\n\n{version.worked}\n\n</details>")
    if version.key.accepts(value):
        return CheckStatus.PASSED, [Card(f"✓ {given} is right", [more], GREEN), fold]
    state, why = CheckStatus.WRONG, "Try again, or compare your working with ours."
    if mistake := version.mistake(value):
        state, why = CheckStatus.MISTAKE, mistake.text
    elif version.key._replace(places=version.key.places - 1).accepts(value):
        why = "It is close. Carry more digits, and round only at the end."
    return state, [Card(f"✗ {given} is not right", [why, more], ORANGE), fold]


def worked_solution(name: str) -> Prose:
    """For `solution(name)`."""
    if not (posed := _shown.get(name)):
        raise Refusal(f"Run the cell `%problem {name}` first.")
    if not posed.version:
        return Prose("This is a course's kit, which does not hold the answer for your numbers.")
    return Prose(posed.version.worked)


def _receipt(name: str, posed: Posed, typed: str) -> tuple[str, list[Card | Prose]]:
    """A kit cannot tell right from wrong. It can tell an answer that was for other numbers."""
    try:
        given = posed.statement.written(posed.statement.read(typed))
    except Unreadable as error:
        return _unreadable(error)
    file = saved_progress.kept(f"answers-{opened[0]}.json")
    earlier, digest, owner = read_cached(file).get(name, [""] * 3)
    if earlier == typed and digest != posed.statement.digest:
        cause = "The problem has changed since, so work it again."
        if owner != posed.owner:
            cause = f"They were those of `{owner}`. Put that id back, or work it again."
        advice = "If it comes out the same, there is nothing to do."
        card = Card(f"! You typed {given} for other numbers", [cause, advice], ORANGE)
        return saved_progress.ANSWERED, [card]
    saved_progress.keep(file, **{name: [typed, posed.statement.digest, posed.owner]})
    blocks = ["It is marked after you hand in."]
    if own_numbers.for_practice(opened[0], name, 0):
        blocks.append(f'`practice("{name}")` has other numbers, with a verdict and a solution.')
    return saved_progress.ANSWERED, [Card(f"● Your answer reads as {given}", blocks, BLUE)]


def _unreadable(error: Unreadable) -> tuple[str, list[Card | Prose]]:
    return CheckStatus.WRONG_FORM, [Card("! That answer cannot be read", [str(error)], ORANGE)]
