"""`pgmgrade check`."""

from __future__ import annotations

import json
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pgmlearn.errors import PgmError

if TYPE_CHECKING:
    from pgmgrade.judge.result import Result


@click.command()
@click.argument(
    "paths", metavar="[NOTEBOOK]...", nargs=-1, type=click.Path(exists=True, path_type=Path)
)
@click.option("--json", "as_json", is_flag=True, help="Write JSON, as `my_score()` reads it.")
def check(paths: tuple[Path, ...], as_json: bool) -> None:
    """Score your own notebooks with the hidden suites.

    Name notebooks, or a workbook folder; with neither, the workbook here is scored.
    Of several copies of a chapter, the best counts.
    """
    paths = paths or (Path("workbook") if Path("workbook").is_dir() else Path(),)
    files = [
        f for path in paths for f in (sorted(path.glob("*.ipynb")) if path.is_dir() else [path])
    ]
    copies: dict[str, dict[Path, list[Result]]] = {}
    problems = []
    for file in dict.fromkeys(files):
        try:
            if scored := _score(file):
                copies.setdefault(scored[0], {})[file] = scored[1]
            elif file in paths and not file.stem.endswith("_welcome"):
                problems.append(f"{file} is not a chapter of the workbook.")
        except PgmError as error:
            problems.append(str(error))
    if not copies and not problems:
        problems.append(f"There is no chapter in {', '.join(map(str, paths))}.")
    notebooks, counted = [], []
    for chapter in copies.values():
        best = max(chapter, key=lambda file: _merit(chapter[file]))
        counted += chapter[best]
        notebooks += [_summary(file, results, file == best) for file, results in chapter.items()]
    total = f"Total: {_points(counted)} points{_by_hand(counted)}"
    if as_json:
        return click.echo(
            json.dumps({"total": total, "notebooks": notebooks, "problems": problems})
        )
    for notebook in notebooks:
        click.secho(f"{notebook['file']}: {notebook['score']}", bold=True)
        for result in notebook["results"]:
            text = result["text"] if result["explain"] else result["text"].split("\n")[0]
            click.echo(textwrap.indent(text, "  "))
    if notebooks:
        click.secho(total, bold=True)
    if problems:
        raise PgmError("\n".join(problems))


def _merit(results: list[Result]) -> tuple[float, float, bool]:
    return sum(r.points for r in results), sum(r.fraction for r in results), _is_begun(results)


def _points(results: list[Result]) -> str:
    return f"{sum(r.points for r in results):g} of {sum(r.max_points for r in results):g}"


def _by_hand(results: list[Result]) -> str:
    """Problems are counted beside the points, once any has been tried."""
    tried = [result for result in results if result.is_problem]
    right = sum(result.fraction for result in tried)
    return f", and {right:g} of {len(tried)} problems" if _is_begun(tried) else ""


def _is_begun(results: list[Result]) -> bool:
    return any(result.status != "not attempted" for result in results)


def _summary(file: Path, results: list[Result], counts: bool) -> dict[str, Any]:
    score = _points(results) + _by_hand(results)
    if not _is_begun(results):
        score, results = f"{score} (not started)", []
    elif not counts:
        score += " (another copy counts)"
    plain = ("passed", "not attempted")
    shown = [
        {"text": r.text, "html": r.html, "explain": r.status not in plain or bool(r.notes)}
        for r in results
    ]
    return {"file": str(file), "score": score, "results": shown}


def _score(file: Path) -> tuple[str, list[Result]] | None:
    """The chapter that a notebook is, and its results."""
    from pgmgrade.chapter.content import Chapter, bundled_chapters, cell_points
    from pgmgrade.judge.problems import Numbers, mark_problems
    from pgmgrade.judge.result import Result
    from pgmgrade.judge.scoring import Judge, JudgeOptions
    from pgmgrade.notebook.reading import read_notebook, read_tickets, recognise_among
    from pgmgrade.sandbox import confine
    from pgmlearn.checks.exercise import load_chapter
    from pgmlearn.checks.verdict import CheckStatus
    from pgmlearn.locations import NOTEBOOKS
    from pgmlearn.workbook.own_numbers import learner_id

    notebook = read_notebook(file)
    name = recognise_among(notebook, {x: load_chapter(x).exercises for x in bundled_chapters()})
    if name is None:
        return None
    clean = read_notebook(NOTEBOOKS / f"{name}.ipynb")
    if [cell.source for cell in notebook.cells] == [cell.source for cell in clean.cells]:
        # Most of a workbook is untouched, and a judge takes a second to set up for each chapter.
        public, points = load_chapter(name), cell_points(clean)
        owners = dict.fromkeys(public.exercises) | dict.fromkeys(public.problems, "")
        return name, [
            Result(x, 0, 0, points[f"test_{x}"], CheckStatus.NOT_ATTEMPTED, "", owner=owner)
            for x, owner in owners.items()
        ]
    chapter = Chapter.bundled(name)
    by_hand = mark_problems(
        chapter, notebook, read_tickets(file), Numbers(), learner_id(file.parent)
    )
    with Judge(chapter, JudgeOptions(confined=confine.available())) as judge:
        return name, [*judge.grade(notebook).values(), *by_hand.values()]
