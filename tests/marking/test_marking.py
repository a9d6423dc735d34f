"""Sharing out and taking in. In the tiny course, ada and bob each have `why` to be marked, of 3."""

import json
import re

import nbformat
import pytest
from browser import chromium_page
from course_steps import FIRST, edit, grade, mark_by_hand, pgmgrade, standing
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output
from tiny_course import RIGHT, hand_in

from pgmgrade.course.folder import Course
from pgmgrade.marking.sharing import share_out

PIXEL = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="
)
LIVE = "</template></script><img src=x onerror=\"document.title='ran'\">"


def shared(root, *markers):
    """By student: who has their answer, and the ticket's name."""
    shares = share_out(Course(root), FIRST, markers)
    return {t.student: (t.marker, name) for share in shares for name, t in share.tickets.items()}


def saved(root, held, versions="1", comment="", **shares):
    """A file as a page saves it. Each letter of `versions` is one."""
    marks = {
        held[student][1]: {"share": share, "comment": comment, "versions": list(versions)}
        for student, share in shares.items()
    }
    path = root.parent / f"marks-{len(list(root.parent.glob('marks-*')))}.json"
    path.write_text(json.dumps({"format": 1, "chapter": FIRST, "marks": marks}))
    return path


def why(root, student):
    return standing(root)[student].marks["why"]


def worth(root, points):
    pgmgrade(root, "release", FIRST, "--points", f"why={points}")
    grade(root)


def test_marks_reach_the_gradebook_and_the_feedback_once(graded):
    assert "2 answers to mark" in pgmgrade(graded, "mark")
    file = saved(graded, shared(graded), comment="<b>Why</b>?", ada=2 / 3, bob=0)
    assert "2 marks taken in" in pgmgrade(graded, "mark", file)
    assert (standing(graded)["ada"].score, why(graded, "bob").awaiting) == (8, False)
    with Course(graded).gradebook() as gradebook:
        submission = gradebook.find_submission(FIRST, "ada")
        assert (submission.score, submission.needs_manual_grade) == (8, False)
    assert "&lt;b&gt;Why" in Course(graded).feedback("ada", FIRST).read_text(encoding="utf-8")
    mark_by_hand(graded, "bob", 1)
    before = standing(graded)["ada"].marks, standing(graded)["bob"].marks
    file.write_text(file.read_text(), encoding="utf-16")
    assert "0 marks taken in, 2 taken before, 0 left out" in pgmgrade(graded, "mark", file)
    assert (standing(graded)["ada"].marks, standing(graded)["bob"].marks) == before
    assert "0 answers to mark" in pgmgrade(graded, "mark")


@pytest.mark.parametrize("order", [1, -1])
def test_a_markers_correction_wins_in_either_order(graded, order):
    held = shared(graded)
    files = [saved(graded, held, "a", ada=0), saved(graded, held, "ab", ada=1)]
    assert "conflict" not in pgmgrade(graded, "mark", *files[::order])
    assert why(graded, "ada").manual == 3
    other_browser = saved(graded, held, "ax", ada=0.5)
    assert "conflict" in pgmgrade(graded, "mark", other_browser)
    assert why(graded, "ada").manual == 3


@pytest.mark.parametrize("score", [1, None])
def test_what_was_entered_in_formgrader_meanwhile_stays(graded, score):
    file = saved(graded, shared(graded), comment="Theirs", ada=1, bob=1)
    mark_by_hand(graded, "ada", score, "Mine")
    said = pgmgrade(graded, "mark", file)
    assert re.search(r"(?s)ada, why: conflict.*'Mine'.*me gave 3 of 3.*'Theirs'", said)
    assert (why(graded, "ada").manual, why(graded, "ada").comment) == (score, "Mine")
    assert why(graded, "bob").manual == 3
    (copy,) = graded.glob("marking/*/received/*.json")
    assert "Theirs" in copy.read_text()


def test_answers_passed_to_another_marker_are_not_marked_over(graded):
    first = shared(graded, "ann")
    second = shared(graded, "ben")
    files = saved(graded, second, ada=1), saved(graded, first, ada=0, bob=0)
    assert pgmgrade(graded, "mark", *files).count("conflict") == 1
    assert (why(graded, "ada").manual, why(graded, "bob").manual) == (3, 0)
    assert shared(graded) == {"ada": second["ada"]}


@pytest.mark.parametrize("graded_first", [True, False])
def test_a_mark_on_a_replaced_answer_is_never_final(graded, graded_first):
    held = shared(graded)
    hand_in(graded, "ada", RIGHT | {"why": "Second thoughts."})
    hand_in(graded, "bob", RIGHT)  # other code, and the same written answer
    if graded_first:
        grade(graded)
    said = pgmgrade(graded, "mark", saved(graded, held, ada=1, bob=1))
    assert ("has been replaced" in said) == graded_first
    assert standing(graded)["ada"].score is None
    found = grade(graded)
    assert (found["ada"].score, found["bob"].score) == (None, 9)
    again = shared(graded)
    assert again["bob"] == held["bob"] and again["ada"] != held["ada"]
    pgmgrade(graded, "mark", saved(graded, again, ada=0), saved(graded, held, "12", ada=1))
    assert standing(graded)["ada"].score == 6


def test_an_answer_changed_since_marking_goes_out_with_what_it_had(graded):
    mark_by_hand(graded, "ada", 1.5, "Half of it", extra=1)
    hand_in(graded, "ada", RIGHT | {"why": "Second thoughts."})
    grade(graded, "ada")
    held = shared(graded)
    (page,) = graded.glob("marking/*/*.html")
    assert re.search(r"(?s)It had 50%.*extra credit.*Half of it", page.read_text(encoding="utf-8"))
    mark_by_hand(graded, "ada", 1.5, extra=1)  # Resolve, in formgrader, changes no number
    assert "conflict" in pgmgrade(graded, "mark", saved(graded, held, ada=1))
    assert standing(graded)["ada"].score == 8.5


def test_a_mark_keeps_its_share_when_the_points_change(graded):
    held = shared(graded)
    pgmgrade(graded, "mark", saved(graded, held, bob=1 / 3))
    file = saved(graded, held, "12", ada=2 / 3, bob=2 / 3)
    worth(graded, 0)
    assert "has no points now" in pgmgrade(graded, "mark", file)
    assert "--points why=2" in pgmgrade(graded, "mark")
    worth(graded, 12)
    assert "2 marks taken in" in pgmgrade(graded, "mark", file)
    assert why(graded, "ada").manual == why(graded, "bob").manual == 8


def test_late_arrivals_go_to_whoever_has_fewest(graded):
    held = shared(graded, "ann", "ben", "cat")
    hand_in(graded, "dee", RIGHT)
    assert "`pgmgrade grade`: 1 notebook" in pgmgrade(graded, "mark", "1")
    grade(graded, "dee")
    later = shared(graded)
    assert later.pop("dee")[0] == "cat" and later == held


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text[:-5], "not a file of marks"),
        (lambda text: text.replace("0.5", "1.5"), "share input should be less"),
        (lambda text: text.replace("0.5", "NaN"), "not a file of marks"),
        (lambda text: text.replace(FIRST, "../.."), "another course"),
        (lambda text: text.replace('"marks": {"', '"marks": {"x'), "another course"),
    ],
)
def test_a_bad_file_is_named_and_changes_nothing(graded, change, cause):
    held = shared(graded)
    good, bad = saved(graded, held, ada=1), saved(graded, held, bob=0.5)
    bad.write_text(change(bad.read_text()))
    said = pgmgrade(graded, "mark", good, bad, status=1)
    assert bad.name in said and cause in said and why(graded, "ada").awaiting


def test_a_markers_name_is_no_path(graded):
    assert "'../x'" in pgmgrade(graded, "mark", "--markers", "ann,../x", status=1)


def hand_in_with_results(root):
    path = hand_in(root, "dgarcia", RIGHT | {"why": f"By Dee García, $x^2$: {LIVE}"})
    notebook = nbformat.read(path, 4)
    outputs = [
        new_output("stream", text=f"/home/dgarcia: 0.125 {LIVE}"),
        new_output("display_data", {"image/png": PIXEL, "text/html": LIVE}),
    ]
    notebook.cells.append(new_code_cell("plot()  # dgarcia, Dee Garcia", outputs=outputs))
    notebook.cells.insert(0, new_markdown_cell("Name: GARCÍA, Dee (dee@example.org)"))
    nbformat.write(notebook, path)
    with Course(root).gradebook() as gradebook:
        gradebook.add_student("dgarcia", first_name="Dee", last_name="García")
        gradebook.update_or_create_student("dgarcia", email="dee@example.org")
    grade(root, "dgarcia")


def test_a_page_shows_the_work_and_not_whose_it_is(graded):
    hand_in_with_results(graded)
    (share,) = share_out(Course(graded), FIRST)
    page = share.page.read_text(encoding="utf-8")
    for shown in (PIXEL, "0.125", "<msup>", "The model answer is secret", "never negative"):
        assert shown in page
    assert not re.search(r"garc[ií]a|example\.org|\b(ada|bob|dee)\b|<img src=x", page, re.I)
    assert PIXEL in Course(graded).autograded("dgarcia", FIRST).read_text()


@pytest.mark.slow
def test_two_markers_mark_a_question_in_their_browsers(graded):
    rubric = "negative?\n#\n# A full answer (1) treats $x < 0$; (2) treats 0; and (3) is short."
    edit(graded / "source" / FIRST / "chapter.py", "negative?", rubric)
    pgmgrade(graded, "release", FIRST)
    hand_in(graded, "eve", RIGHT)
    hand_in_with_results(graded)
    grade(graded)
    pgmgrade(graded, "mark", "--markers", "Ann, Ben")
    ann, ben = share_out(Course(graded), FIRST)

    def press(page, keys):
        for key in keys.split():
            page.keyboard.press(key)

    def save(page):
        with page.expect_download() as download:
            press(page, "Control+s")
        download.value.save_as(path := graded.parent / download.value.suggested_filename)
        assert page.title() != "ran"
        return path

    with chromium_page() as first:
        second = first.context.browser.new_page(viewport={"width": 390, "height": 800})
        faults = []
        for page, share in ((first, ann), (second, ben)):
            page.on("pageerror", lambda error: faults.append(error))
            page.goto(share.page.as_uri())
        press(first, "1 3 c")
        first.keyboard.type("What of 0?")
        press(first, "Control+Enter")
        press(second, "p 2 5 Enter")
        assert second.inner_text("#progress") == "0 of 2 marked"
        press(second, "Backspace , 5 Enter")
        second.click("#full")
        assert second.evaluate("document.documentElement.scrollWidth") == 390
        first.reload()
        assert first.inner_text("#place") == "Why: answer 2 of 2"
        press(first, "1 2 2 q")
        assert "0 left out" in pgmgrade(graded, "mark", save(first), save(second))
        given = [why(graded, t.student) for share in (ann, ben) for t in share.tickets.values()]
        assert [mark.score for mark in given] == [2, 1, 2.5, 3]
        assert given[1].comment == "What of 0?\n\n- ✓ treats $x < 0$\n- ✗ treats 0\n- ✗ is short"

        # Ann corrects a mark on another machine, from the page as it is written now.
        pgmgrade(graded, "mark")
        third = first.context.browser.new_page()
        third.goto(ann.page.as_uri())
        press(third, "2")
        assert "1 mark taken in, 1 taken before" in pgmgrade(graded, "mark", save(third))
        assert why(graded, next(iter(ann.tickets.values())).student).score == 3
        assert not faults
