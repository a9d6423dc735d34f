"""How much `check` tells a learner about each attempt of a set. docs/check.md has the figures.

    python benchmarks/diagnosis/run.py benchmarks/diagnosis/second.txt [--show]

Attempts are separated by lines such as "## slip" or "## right". A faulty line ends in "#> its
correction", which may be empty, and a line "#+ code" exists only in the corrected version.
"""

import argparse
import linecache
import logging
import re
import statistics
from dataclasses import dataclass
from pathlib import Path
from time import process_time

from pgmgrade.chapter.content import Chapter, bundled_chapters
from pgmlearn.checks.checking import examine
from pgmlearn.checks.exercise import load_chapter
from pgmlearn.checks.verdict import CheckStatus, Verdict
from pgmlearn.workbook.verdicts import card

EXERCISES = {x: e for name in bundled_chapters() for x, e in load_chapter(name).exercises.items()}
PROPERTIES = {"promises", "relations", "crashes", "symptoms", "known"}


@dataclass(frozen=True)
class Attempt:
    kind: str
    code: str
    corrected: str
    faulty: set[str]

    @property
    def routine(self) -> str:
        return next(x for x in re.findall(r"^def (\w+)", self.code, re.M) if x in EXERCISES)


@dataclass(frozen=True)
class Feedback:
    attempt: Attempt
    verdict: Verdict
    seconds: float

    @property
    def quoted(self) -> set[str]:
        lines = [line for clue in self.verdict.clues for line in clue.lines]
        if self.verdict.status is not CheckStatus.STOPPED and self.verdict.trial:
            lines += filter(None, [self.verdict.trial.outcome.line])
        return {line.partition(": ")[2] for line in lines}

    @property
    def finds_line(self) -> bool:
        return bool(self.quoted & self.attempt.faulty)

    @property
    def misleads(self) -> bool:
        return bool(self.quoted) and not self.finds_line

    @property
    def states_property(self) -> bool:
        return any(clue.method in PROPERTIES for clue in self.verdict.clues)


def read(path: Path) -> list[Attempt]:
    parts = re.split(r"^## (.+)\n", path.read_text(encoding="utf-8"), flags=re.M)[1:]
    return [
        Attempt(
            kind,
            code=re.sub(r"^ *#\+.*\n| *#>.*", "", text, flags=re.M),
            corrected=re.sub(r"#\+ |\S.*#> ?", "", text),
            faulty=set(re.findall(r"(\S.*?) *#>", text)),
        )
        for kind, text in zip(parts[::2], parts[1::2], strict=True)
    ]


def checked(attempt: Attempt, code: str) -> Feedback:
    """Check the code in a fresh namespace, with the chapter's set-up and earlier solutions."""
    exercise = EXERCISES[attempt.routine]
    chapter = Chapter.bundled(exercise.chapter)
    others = [solution for name, solution in chapter.solutions.items() if name != exercise.name]
    source = chapter.module(exercise.name, "\n\n".join([*others, code]))
    file, namespace = f"<attempt {len(linecache.cache)}>", {"__name__": "__main__"}
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    exec(compile(source, file, "exec"), namespace)
    began = process_time()
    verdict = examine(exercise, namespace[exercise.name], read_code=True)
    return Feedback(attempt, verdict, process_time() - began)


def report(attempts: list[Attempt], show: bool) -> None:
    results = []
    for attempt in attempts:
        results.append(f := checked(attempt, attempt.code))
        place = "line" if f.finds_line else "WRONG LINE" if f.misleads else "-"
        methods = " ".join(clue.method for clue in f.verdict.clues)
        named = f.verdict.mistake or f.verdict.status
        print(
            f"{attempt.routine:26}{attempt.kind:15}{f.seconds:5.2f} s  {place:11}{named}: {methods}"
        )
        if show and attempt.kind != "right":
            print(card(EXERCISES[attempt.routine], f.verdict).text.partition("Failing case")[0])
    right = [f.verdict.status is CheckStatus.PASSED for f in results if f.attempt.kind == "right"]
    wrong = [f for f in results if f.attempt.kind != "right"]
    failed = [f for f in wrong if f.verdict.status is not CheckStatus.PASSED]
    unnamed = [f for f in wrong if not f.verdict.mistake]
    helped = [f.verdict.mistake or f.finds_line or f.states_property for f in wrong]
    for label, hits, among in [
        ("right attempts pass", sum(right), right),
        ("wrong attempts are caught", len(failed), wrong),
        (
            "are named (read the names: this cannot tell true from false)",
            len(wrong) - len(unnamed),
            wrong,
        ),
        ("get a name, the faulty line or a property", sum(map(bool, helped)), wrong),
        ("get the faulty line", sum(f.finds_line for f in wrong), wrong),
        ("of the unnamed get the faulty line", sum(f.finds_line for f in unnamed), unnamed),
        ("get only lines that are not at fault", sum(f.misleads for f in wrong), wrong),
    ]:
        print(f"{hits} of {len(among)} {label}")
    seconds = [f.seconds for f in failed]
    print(
        f"A failing check: median {statistics.median(seconds):.2f} s, at most {max(seconds):.2f} s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("attempts", type=Path)
    parser.add_argument("--show", action="store_true", help="print what the learner reads")
    parser.add_argument("--labels", action="store_true", help="only see that corrections pass")
    args = parser.parse_args()
    logging.basicConfig()
    logging.getLogger("pgmlearn.checks").setLevel(logging.DEBUG)
    attempts = read(args.attempts)
    if not args.labels:
        return report(attempts, args.show)
    for attempt in attempts:
        if (
            verdict := checked(attempt, attempt.corrected).verdict
        ).status is not CheckStatus.PASSED:
            print(f"The correction of {attempt.routine} does not pass: {verdict.message}")


if __name__ == "__main__":
    main()
