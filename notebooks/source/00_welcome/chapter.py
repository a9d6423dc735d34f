# %% [markdown]
r"""
# Learning Bayesian networks

A Bayesian network can be drawn up by an expert, or learned from data. This workbook teaches the second
way, by having you build it: you write the key routines, a few lines each, and then run experiments on
your own code. You need basic probability, some NumPy, and to have met a Bayesian network before.
Inference is supplied, except where it is the lesson.

## Your chapters

Run this cell (click it and press Shift+Enter) for links to your chapters, how long each takes, which
others it needs, and your progress so far.
"""

# %%
from pgmlearn.workbook import my_score, practice, progress

progress()

# %% [markdown]
r"""
## How a chapter works

Read from the top and run each cell as you reach it. At an exercise, replace
`raise NotImplementedError()` with your code, run that cell, and then run the `check` below it.

| Type this in a cell | And you get |
|---|---|
| `check(mle_cpd)` | a verdict at once. If yours is a mistake that we know, it is named; if not, you see the smallest case that goes wrong |
| `hint(mle_cpd)` | a nudge; run it again for the approach, and once more for nearly everything |
| `solution(mle_cpd)` | the teaching solution, and why it is written that way |
| `solution(mle_cpd, use=True)` | that solution in place of yours, marked as such, so that you can go on |

A cell that begins with `%%needs` runs your routines, and waits politely until they are written. Some
are folded to one line: Shift+Enter runs them like any other. Before you move a slider, make the prediction
that the text asks for: being wrong is the quickest way to learn.

## Problems and practice

A **problem** is worked by hand, on numbers drawn for you. Run its first cell to see them, and type your
answer in the second: `3/8`, `0.375`, `0,375` and `37.5%` are all the same. Working alone, you get a verdict
and the worked solution at once. In a course, you type your id once, and are marked after you hand in.

`practice()` sets five problems with new numbers, from the chapters that you have begun, and favours those
that you got wrong. `practice(10)` sets more, and `practice("estimate_an_entry")` sets that one.

## Your score

**Working alone?** Save your chapters and run the next cell for a score from the full hidden tests. Within
a chapter, `my_score()` scores that chapter.

**In a course?** Your copy has the chapters released so far, each with its due date and points, but no
solutions and no hidden tests. Hand in each chapter's `.ipynb` file as your instructor asks.
"""

# %%
my_score()

# %% [markdown]
r"""
## Ways through

The whole workbook has five parts. A course may use only some of them.

| Part | Chapters | The question |
|---|---|---|
| I. Complete data | 01 sampling, 02 maximum likelihood, 03 Dirichlet priors, 04 BDe priors, 05 the Alarm experiment | The graph is known. Which numbers go in it? |
| II. Incomplete data | 06 missing data, 07 EM, 08 gradient ascent, 09 genetic linkage | What if some values were never seen? |
| III. Structure | 10 scores and trees, 11 undirected models | What if the graph is unknown, or has no arrows? |
| IV. Projects | 12 reading handwriting, 13 protein signalling | Does it work on real data? |
| V. Further afield | 14 hidden Markov models, 15 Gaussian networks, 16 tables with structure, 17 approximate inference, 18 the limits of structure | How far do the same ideas reach? |

Here are three ways through them.

| Path | Chapters | Time | Pace |
|---|---|---|---|
| **A short course** on learning the numbers | 01 to 08 | about 14 hours | two chapters a week, for four weeks |
| **A short course** on learning the graph | 01 to 04, 10, 13 | about 12 hours | a chapter a week, for six weeks |
| **The full course** | 01 to 18 | about 42 hours | three chapters a fortnight, for twelve weeks |

Or make your own: before a chapter, read those under *Needs* at the top of this page, and those that they
need. You need only their ideas, never your *code* from them. So an exercise that defeats you today costs
you nothing tomorrow.

## Coming back

Run the command that brought you here again, and open your chapter. Your work is there, but Python has
forgotten it. Run the cell where you left off, and press the button that appears: it runs the cells above.

The command also adds new chapters. If one that you have begun has been corrected, you get the new edition
with your answers in it, and your old file is kept in `earlier/`. For a clean copy of a chapter, rename
yours first; the better of the two counts towards your score.

**On the workbook's site** there is no command, and your work is kept in your browser alone. There,
`my_work.ipynb` downloads a copy of it, restores one, and takes corrected chapters.
"""
