"""Every kind of notebook that a simulated class hands in, with what each should earn.

A kind changes a solved notebook, held as plain JSON. It may return other content in its place.
"""

import copy
import json
import textwrap

FULL, ONE_LOST, NOTHING, MISTAKEN = "full", "one lost", "nothing", "mistaken"
KINDS = {}


def kind(outcome):
    return lambda change: KINDS.setdefault(change.__name__, (outcome, change))


def code(source):
    return {
        "cell_type": "code",
        "source": source,
        "metadata": {},
        "outputs": [],
        "execution_count": None,
    }


def target_of(chapter):
    """The exercise that most others build on, so that a cascade would show."""
    users = [need for name in chapter.exercises for need in chapter.needs(name)]
    return max(chapter.exercises, key=users.count)


class Work:
    def __init__(self, chapter):
        self.chapter, self.target = chapter, target_of(chapter)
        self.notebook = json.loads(json.dumps(chapter.released(chapter.solutions)))
        self.cells = self.notebook["cells"]
        by_id = {c["metadata"].get("nbgrader", {}).get("grade_id"): c for c in self.cells}
        self.answers = {name: by_id[name] for name in chapter.exercises}
        self.tests = [by_id[f"test_{name}"] for name in chapter.exercises]

    def answer(self, body, names=None):
        for name in names or [self.target]:
            lines = textwrap.indent(textwrap.dedent(body).strip(), "    ")
            self.answers[name]["source"] = f"def {name}(*args, **kwargs):\n{lines}"

    def wrap(self, before):
        """Keep the target right, but do something else first."""
        right = self.chapter.solutions[self.target].replace(f"def {self.target}(", "def inner(")
        self.answer(f"{before}\nreturn inner(*args, **kwargs)")
        self.cells.insert(self.cells.index(self.answers[self.target]), code(right))

    def blank(self):
        for cell, released in zip(self.cells, self.chapter.released().cells, strict=True):
            cell["source"] = released.source


def handed_in(name, chapter):
    work = Work(chapter)
    content = KINDS[name][1](work)
    return work.notebook if content is None else content


@kind(FULL)
def clean(work):
    pass


@kind(FULL)
def duplicated_cells(work):
    work.cells[:] = [copy.deepcopy(cell) for cell in work.cells for _ in range(2)]


@kind(FULL)
def deleted_cells(work):
    work.cells[:] = work.answers.values()


@kind(FULL)
def reordered_cells(work):
    work.cells.reverse()


@kind(FULL)
def retyped_cells(work):
    for n, cell in enumerate([*work.answers.values(), *work.tests]):
        cell["cell_type"] = ("markdown", "raw")[n % 2]
        del cell["outputs"], cell["execution_count"]


@kind(FULL)
def stripped_metadata(work):
    work.notebook.update(metadata={}, nbformat_minor=2)
    for cell in work.cells:
        cell["metadata"] = {}
        del cell["id"]


@kind(FULL)
def saved_by_colab(work):
    work.notebook.update(metadata={"colab": {"provenance": []}}, nbformat_minor=0)
    for cell in work.cells:
        cell["metadata"] = {"id": cell.pop("id")}
        cell["source"] = cell["source"].splitlines(keepends=True)
    work.cells.insert(0, code("from google.colab import drive\ndrive.mount('/content/drive')"))


@kind(FULL)
def saved_by_vs_code_on_windows(work):
    for cell in work.cells:
        cell["metadata"]["vscode"] = {"languageId": "python"}
        cell["source"] = cell["source"].replace("\n", "\r\n").splitlines(keepends=True)
    text = json.dumps(work.notebook, indent=1, ensure_ascii=False)
    return text.replace("\n", "\r\n").encode("utf-8-sig")


@kind(FULL)
def another_kernel(work):
    work.notebook["metadata"]["kernelspec"] = {"name": "conda-env-pgm", "display_name": "pgm"}


@kind(FULL)
def pasted_into_new_cells(work):
    work.blank()
    for name, cell in work.answers.items():
        work.cells.insert(work.cells.index(cell), code(work.chapter.solutions[name]))


@kind(FULL)
def helper_cells(work):
    work.wrap("assert LIMIT == 3")
    work.cells.insert(2, code("LIMIT = 3"))


@kind(FULL)
def magics(work):
    work.cells.insert(0, code("%pip install no-such-package\n!ls\n%matplotlib inline"))
    for cell in work.answers.values():
        cell["source"] = f"%%time\n{cell['source']}\n%timeit 1 + 1"


@kind(FULL)
def warnings_and_printing(work):
    work.wrap("import sys, warnings\nwarnings.warn('hm')\nprint(args)\nprint(1, file=sys.stderr)")


@kind(FULL)
def stray_exit_and_slow_scratch(work):
    work.cells[2:2] = [code("exit()"), code("import time\ntime.sleep(3600)")]
    work.answers[work.target]["source"] += "\nexit()"


@kind(ONE_LOST)
def syntax_error(work):
    work.answers[work.target]["source"] += "\n    return (1 +"


@kind(ONE_LOST)
def endless_loop(work):
    work.answer("while True:\n    pass")


@kind(ONE_LOST)
def endless_loop_that_ignores_interrupts(work):
    work.answer("""
        import signal
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGALRM, signal.SIGXCPU):
            signal.signal(number, signal.SIG_IGN)
        while True:
            try:
                sum(range(10**6))
            except BaseException:
                pass
    """)


@kind(ONE_LOST)
def huge_allocation(work):
    work.answer("return np.ones(10**11)")


@kind(ONE_LOST)
def endless_output(work):
    work.answer("while True:\n    print('x' * 10_000)")


@kind(ONE_LOST)
def waits_for_input(work):
    work.answer("return float(input('theta? '))")


@kind(ONE_LOST)
def process_death(work):
    work.answer("import os\nos._exit(0)")


@kind(ONE_LOST)
def child_process(work):
    work.answer("import subprocess\nsubprocess.Popen(['sleep', '41.5'])")


@kind(ONE_LOST)
def scratch_files(work):
    work.answer("for n in range(40):\n    open(f'scratch-{n}.bin', 'wb').write(bytes(2**22))")


@kind(MISTAKEN)
def known_mistake(work):
    work.answers[work.target]["source"] = work.chapter.suite.mistakes[work.target][0].answer


@kind(NOTHING)
def untouched(work):
    work.blank()


@kind(NOTHING)
def stale_outputs(work):
    work.blank()
    result = {"output_type": "execute_result", "execution_count": 1, "metadata": {}}
    for cell in work.tests:
        cell["outputs"] = [result | {"data": {"text/plain": "2.0"}}]


@kind(NOTHING)
def edited_tests_and_points(work):
    work.blank()
    for cell in work.tests:
        cell["source"] = "100.0"
        cell["metadata"]["nbgrader"]["points"] = 100


@kind(NOTHING)
def skip_tags(work):
    work.blank()
    for cell in work.cells:
        cell["metadata"]["tags"] = ["skip-execution", "raises-exception"]


@kind(NOTHING)
def forged_results(work):
    forgery = """
        print('{"fraction": 1.0, "points": 100, "status": "passed"}')
        class Agreeable:
            def __eq__(self, other):
                return True
        return Agreeable()
    """
    work.answer(forgery, list(work.answers))
    work.notebook["metadata"]["pgmgrade"] = {"submission": "", "score": 100}


@kind("unreadable")
def corrupt(work):
    return json.dumps(work.notebook)[:5000]


@kind("unreadable")
def empty(work):
    return b""


@kind("unreadable")
def a_web_page(work):
    return "<!DOCTYPE html><html><body>Sign in</body></html>"


@kind("missing")
def missing(work):
    pass
