"""Drawing a problem, reading an answer to it, and the checks that an author's problem must pass."""

import hashlib
import random
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from pgmgrade.judge.fair_problems import verify_problem
from pgmlearn.problems import Choice, Draw, Mistake, Number, Option, problem
from pgmlearn.problems.cells import Ticket, number_for, tickets_in, typed_in
from pgmlearn.problems.versions import Key, ProblemText, Unreadable, Version

NUMBER, CHOICE = ProblemText("", 0), ProblemText("", 4)


def test_the_stream_is_sha256_and_never_changes():
    blocks = [hashlib.sha256(f"seed\n7\n{n}".encode()).hexdigest() for n in range(3)]
    assert Draw("seed", 7).integers(0, 999, 3) == [int(block, 16) % 1000 for block in blocks]
    assert [number_for("ada", "share"), number_for("bob", "share")] == [217, 243]


@pytest.mark.parametrize("kind", [np.int8, np.int32, np.uint32, np.int64])
def test_numpy_integers_of_any_width_draw_the_same(kind):
    low, high = np.iinfo(kind).min, np.iinfo(kind).max
    drawn = Draw("seed", kind(7)).integers(kind(low), kind(high), kind(4))
    assert drawn == Draw("seed", 7).integers(low, high, 4)
    assert {type(number) for number in drawn} == {int}


def test_orders_and_distributions_are_even():
    draw = Draw("even")
    orders = Counter("".join(draw.sample("abc")) for _ in range(3000))
    assert len(orders) == 6 and min(orders.values()) > 430
    rows = np.array([draw.distribution(3) for _ in range(1000)])
    assert rows.min() == 0.05 and np.allclose(rows.sum(axis=1), 1)
    assert np.allclose(rows.mean(axis=0), 1 / 3, atol=0.03)


@pytest.mark.parametrize(
    "typed",
    [
        *["3/8", "0.375", "0,375", "37.5%", "37,5 %", ".375", "3 / 8", "1.5/4", "3.75e-1"],
        *["+0.375", '"0.375"', "p = 3/8 = 0.375", "≈ 0.375", "0.375.", "０.３７５", "⅜"],
        "3/2³ = ⅜",
        r"$\frac{3}{8}$",
    ],
)
def test_a_number_as_people_type_it(typed):
    assert NUMBER.read(typed) == 0.375


@pytest.mark.parametrize(
    "typed",
    [
        *["", "nan", "inf", "1e999", "1/0", "1 1/2", "1,234.5", "0.3 or 0.4", "0.3\n0.4"],
        *["9" * 400, "1½", "0.5²", "1/2³"],
    ],
)
def test_what_is_not_one_number_is_refused(typed):
    with pytest.raises(Unreadable):
        NUMBER.read(typed)


def test_a_comma_before_three_digits_is_read_whichever_way_is_right():
    for answer, typed, meant in [
        (1250, "1,250", 1250),
        (1.25, "1,250", 1.25),
        (250, "0,250", 0.25),
        (0.125, "125/1,000", 0.125),
        (1234.5, "1,234.5", 1234.5),
    ]:
        assert Version(NUMBER, Key(answer, 2), (), "").read(typed) == meant


def test_a_letter_as_people_type_it():
    assert [CHOICE.read(typed) for typed in ["b", "(B)", "B.", "'b'"]] == [1] * 4
    for typed in ["E", "AB", "A, B", "2", "."]:
        with pytest.raises(Unreadable, match="from A to D"):
            CHOICE.read(typed)


def test_the_precision_is_that_of_the_statement():
    assert [x for x in (0.665, 0.666, 0.667, 0.668, 0.67) if Key(2 / 3, 3).accepts(x)] == [
        0.666,
        0.667,
    ]
    assert [x for x in (0.374, 0.375, 0.376) if Key(0.375, 3).accepts(x)] == [0.375]


def test_what_a_notebook_holds():
    assert typed_in("%%answer p\n# 3 of 8\n\n 3/8  # so\n") == typed_in("%%answer p 3/8") == "3/8"
    ticket = Ticket("p", "0123456789ab", "josé --> <b>")
    assert tickets_in(f"{ticket._replace(owner='earlier')} {ticket}") == {"p": ticket}


def test_the_manuals_example_is_fair():
    page = (Path(__file__).parents[2] / "docs/writing-a-chapter.md").read_text(encoding="utf-8")
    names = {}
    exec(re.search(r"(?s)```python\n(from scipy.*?)```", page)[1], names)
    assert all(finding.holds for finding in verify_problem(names["next_toss"], "seed"))


def number(draw, answer=lambda n: n, text="{}", confirm=None, wrong=lambda n: -n):
    n = draw.integer(1, 500)
    mistakes = [Mistake("sign", wrong(n), "Sign.")]
    return Number(text.format(n), answer(n), "So.", mistakes, confirm or (lambda: answer(n)))


def telling_choice(draw):
    options = [Option("a", "A long and careful answer."), Option("b", "No.", "Why.")]
    return Choice("Which?", options, "a", "So.", lambda: "a")


@pytest.mark.parametrize(
    ("function", "fault"),
    [
        (lambda draw: number(draw, confirm=lambda: 0), "agree with `confirm`"),
        (lambda draw: number(draw, answer=lambda n: n % 5 + 1), "a classmate's answer"),
        (lambda draw: number(draw, answer=lambda n: 1 / (n - 7)), "every draw has an answer"),
        (lambda draw: number(draw, answer=lambda n: np.inf), "every draw has an answer"),
        (lambda draw: number(draw, wrong=lambda n: n), "every draw has an answer"),
        (lambda draw: number(draw, text=str(draw.integer(1, 50))), "settles the answer"),
        (lambda draw: number(draw, text=f"{{}} {random.random()}"), "only through `draw`"),
        (telling_choice, "no option stands out"),
    ],
)
def test_verify_finds_each_kind_of_fault(function, fault):
    [failed] = [found for found in verify_problem(problem(function), "seed") if not found.holds]
    assert fault in failed.subject
