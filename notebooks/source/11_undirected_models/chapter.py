# %% [markdown]
r"""
# 11 · Undirected models

Twenty-five tiny magnets each point up or down. Some pairs are coupled, so that they tend to point the
same way, or opposite ways. You are given 1,000 snapshots of all twenty-five. **Can you tell which pairs
are coupled?**

Neither magnet of a pair is the cause of the other, so it would be odd to draw an arrow. The same goes for
neighbouring pixels in a picture, or neighbouring letters in a word. A **Markov network** drops the
arrows. The price is a single normalising constant, and that constant ends counting and dividing. What
takes its place is nearly as simple: adjust the model until its averages match those of the data.

By the end you will be able to

- fit a Markov network to complete data, and prove that there are no false peaks to fear;
- use a prior to keep the weights finite, or to choose the edges;
- learn a model whose normalising constant you never compute.

The chapter takes about 145 minutes, with eight short routines to write and three problems. It needs chapter
02.
"""

# %% tags=["setup"]
from itertools import combinations

import numpy as np

import pgmlearn as pgm
from pgmlearn import viz
from pgmlearn.workbook import check, hint, open_chapter, solution

open_chapter("11_undirected_models")

# %% [markdown]
r"""
## 1. Scores in place of probabilities

Let $x$ be a **joint state**: a value for every variable. A **feature** $f_k(x)$ is any number that can be
computed from a few of those values. Give each of $K$ features a **weight** $w_k$, and call
$w \cdot f(x) = \sum_k w_k f_k(x)$ the **score** of $x$. A **log-linear model** turns scores into
probabilities by exponentiating them, and dividing by whatever they then add up to:

$$P(x \mid w) = \frac{e^{\,w \cdot f(x)}}{Z(w)}, \qquad Z(w) = \sum_{x} e^{\,w \cdot f(x)}.$$

$Z$ is the **partition function**. The weights may be any real numbers; nothing need sum to one, because
$Z$ sees to that. The model's graph joins two variables whenever some feature involves both, and a variable
is independent of all the others given its neighbours.

This form is general. A table of positive numbers over a few variables is the same thing as one feature for
each cell, which is 1 in that cell and 0 elsewhere, with the logarithm of the entry as its weight. But our
running example needs fewer weights. In an **Ising model** each variable is a **spin** $s_i = \pm 1$, and

$$w \cdot f(x) = \sum_i w_i \, s_i \;+ \sum_{\text{edges } (i, j)} w_{ij} \, s_i s_j.$$

The **field** $w_i$ says which way spin $i$ leans. The **coupling** $w_{ij}$ rewards agreement if it is
positive, and disagreement if it is negative. Here are two spins with no fields and a coupling of $\log 2$.

| State | $s_A$ | $s_B$ | $s_A s_B$ | Score | $e^{\text{score}}$ | Probability |
|---|---|---|---|---|---|---|
| − − | −1 | −1 | +1 | $\log 2$ | 2 | 0.4 |
| − + | −1 | +1 | −1 | $-\log 2$ | 0.5 | 0.1 |
| + − | +1 | −1 | −1 | $-\log 2$ | 0.5 | 0.1 |
| + + | +1 | +1 | +1 | $\log 2$ | 2 | 0.4 |
| | | | | | $Z = 5$ | |

For a small model we can simply list the joint states. The three columns of features are then a matrix `F`,
with **a row for each joint state and a column for each feature**. Your first routines take such a matrix,
so they will work for any log-linear model, with spins or without. The library builds it.
"""

# %%
pair = pgm.MarkovNetwork.ising({"A": ["-", "+"], "B": ["-", "+"]}, edges=[("A", "B")])
pair_F = pair.features(pair.joint_states())
pair_w = np.array([0, 0, np.log(2)])
print("features:", pair.names)
print(pair_F)

# %% [markdown]
r"""
### Exercise 1: the partition function

Return $\log Z$. For `pair_F` and `pair_w` it is $\log 5 = 1.609$.

Scores may be in the thousands, of either sign, and a computer holds neither $e^{1000}$ nor $e^{-1000}$.
But for scores $a_x$ and any constant $c$,

$$\log \sum_x e^{a_x} = c + \log \sum_x e^{a_x - c},$$

and a good choice of $c$ keeps the sum on the right within reach. `scipy.special.logsumexp` is off limits in
this exercise. The library's inference, such as `pgm.log_partition` and `pgm.term_marginals`, is off limits
in exercises 1 to 5.

Loops earn full marks throughout. Later cells call these routines many thousands of times, though, and you
will wait far less if you use the matrix product `@`.
"""


# %% exercise="log_partition" points=2
def log_partition(F: np.ndarray, w: np.ndarray) -> float:
    """Return log Z, for F of shape (joint states, K) and w of shape (K,)."""
    ### BEGIN SOLUTION
    scores = F @ w
    top = scores.max()
    return top + np.log(np.exp(scores - top).sum())
    ### END SOLUTION


# %% [markdown]
r"""
### Exercise 2: the model's moments

The average of a feature is called a **moment**. Return the moments of the model, one for each feature:

$$\mathrm{E}_w[f_k] = \sum_x P(x \mid w) \, f_k(x).$$

For the pair, each spin is as often up as down, and $\mathrm{E}[s_A s_B] = 0.4 - 0.1 - 0.1 + 0.4$, so the
result is `[0, 0, 0.6]`. As before, the scores may be in the thousands.

From here on, no routine may alter its arguments: the next call needs them as they were.
"""


# %% exercise="expected_features" points=2
def expected_features(F: np.ndarray, w: np.ndarray) -> np.ndarray:
    """Return an array of shape (K,): the mean of each feature under P(x | w)."""
    ### BEGIN SOLUTION
    p = np.exp(F @ w - log_partition(F, w))
    return p @ F
    ### END SOLUTION


# %% [markdown]
r"""
Weights are local, but moments are not. Here is a chain A — B — C, with the same coupling on both edges.
We give the pair A, C a feature too, but hold its weight at 0.
"""

# %%
trio = pgm.MarkovNetwork.ising({x: ["-", "+"] for x in "ABC"}, [("A", "B"), ("B", "C"), ("A", "C")])
trio_w = np.array([0, 0, 0, np.log(2), np.log(2), 0])
trio_moments = expected_features(trio.features(trio.joint_states()), trio_w)
viz.grid(
    list(zip(trio.names, trio_w, trio_moments, strict=True))[3:], ["Feature", "Weight", "Moment"]
)

# %% tags=["claims"]
assert np.isclose(log_partition(pair_F, pair_w), np.log(5))
assert np.allclose(expected_features(pair_F, pair_w), [0, 0, 0.6])
assert np.allclose(trio_moments[3:], [0.6, 0.6, 0.36])

# %% [markdown]
r"""
A and C are not coupled, and yet they tend to agree, since each tends to agree with B. So we cannot find the
coupled magnets by looking for correlated ones. Inference goes from weights to moments. Learning, as we are
about to see, is the way back.

## 2. The likelihood does not fall apart

Take $M$ complete i.i.d. cases $x[1], \dots, x[M]$, and write $\bar f_k = \frac{1}{M} \sum_m f_k(x[m])$ for
the **moments of the data**. Each case has log-probability $w \cdot f(x[m]) - \log Z(w)$, so

$$\ell(w) = M \big( w \cdot \bar f - \log Z(w) \big).$$

The data enter only through $M$ and $\bar f$. These are the sufficient statistics, as the counts were in
chapter 02. The first term is even a sum with one part for each weight. But $\log Z$ is the logarithm of a
sum that involves all the weights, and it does not split. A Bayesian network escapes this because every row
of every table sums to one, which makes its $Z$ equal to 1 whatever the parameters are.

We will also want a prior. Let the weights be independent and Gaussian, with mean 0 and variance
$1 / \lambda_2$. Up to a constant, the logarithm of the posterior is then

$$J(w) = \ell(w) - \frac{\lambda_2}{2} \lVert w \rVert^2, \qquad \lVert w \rVert^2 = \sum_k w_k^2.$$

The second term is the **L2 penalty**, and $\lambda_2$ is `l2` in code. The maximum of $J$ is the mode of
the posterior; with $\lambda_2 = 0$ it is the maximum likelihood estimate.

### Exercise 3: the objective

Return $J(w)$, where `moments` is $\bar f$. The penalty covers every weight.

Suppose that ten cases of the pair show its four states 2, 1, 2 and 5 times. Then
$\bar f = (0.4, 0.2, 0.4)$, and `pair_w` has $\ell = 10 \, (0.4 \log 2 - \log 5) = -13.322$. With
$\lambda_2 = 2$ the result is $-13.802$.
"""


# %% exercise="mrf_objective" points=1
def mrf_objective(F: np.ndarray, w: np.ndarray, moments: np.ndarray, M: int, l2: float) -> float:
    """Return the log-likelihood of M cases with these moments, minus l2 * |w|^2 / 2."""
    ### BEGIN SOLUTION
    loglik = M * (w @ moments - log_partition(F, w))
    penalty = l2 * (w @ w) / 2
    return loglik - penalty
    ### END SOLUTION


# %% [markdown]
r"""
(The `mrf` stands for *Markov random field*, another name for a Markov network.) In chapter 02 we made one
table badly wrong, and the best entry for another stayed exactly where it was. Try the same on those ten
cases: fix the field of A at three values, and look for the best field of B.
"""

# %% tags=["folded"] alt="The log-likelihood against the field of B, for three fields of A. The peak moves to the left as the field of A rises."
pair_moments = np.array([2, 1, 2, 5]) @ pair_F / 10
fields, peaks = np.linspace(-1.5, 1.5, 151), []
fig, ax = viz.figure()
for field_a in [1, 0, -1]:
    curve = [
        mrf_objective(pair_F, np.array([field_a, b, np.log(2)]), pair_moments, 10, 0)
        for b in fields
    ]
    peaks.append(fields[np.argmax(curve)])
    ax.plot(fields, curve, label=f"{field_a}".replace("-", "−"))
    ax.plot(peaks[-1], max(curve), "k^")
ax.set(xlabel="Field of B", ylabel="Log-likelihood (nats)")
ax.set_title("The peak (▲) for one weight depends on another")
legend = ax.legend(title="Field of A", loc="center left", bbox_to_anchor=(1, 0.5))

# %% [markdown]
r"""
Push A up, and the coupling drags B up with it, so B's own field must fall to make up for it. The partition
function **ties the weights together**. In general there is no formula for the maximum, and we must climb.

## 3. The gradient compares moments

The only difficult term is $\log Z$, and its derivative turns out to be something you have computed already:

$$\frac{\partial \log Z}{\partial w_k} = \frac{1}{Z} \sum_x f_k(x) \, e^{\,w \cdot f(x)}
= \sum_x P(x \mid w) \, f_k(x) = \mathrm{E}_w[f_k].$$

So the slope of the objective is

$$\frac{\partial J}{\partial w_k} = M \big( \underbrace{\bar f_k}_{\text{data}} -
\underbrace{\mathrm{E}_w[f_k]}_{\text{model}} \big) - \lambda_2 w_k.$$

If a feature is larger in the data than the model expects, raise its weight; if smaller, lower it. With no
penalty, the slope is zero exactly when **the model's moments match the data's**. The data's moments are
computed once. The model's change with $w$, so every step of learning needs a run of inference.

### Problem 1: one slope by hand

Two spins have only four states, so you can do the inference yourself.
"""

# %% problem="slope_of_a_coupling"

# %% [markdown]
r"""
### Exercise 4: the gradient

Return the gradient of your `mrf_objective`, by the formula above. For the ten cases and `pair_w` it is
$10 \, \big((0.4, 0.2, 0.4) - (0, 0, 0.6)\big) = (4, 2, -2)$. With $\lambda_2 = 2$ the last entry becomes
$-3.386$.
"""


# %% exercise="mrf_gradient" points=2
def mrf_gradient(
    F: np.ndarray, w: np.ndarray, moments: np.ndarray, M: int, l2: float
) -> np.ndarray:
    """Return an array of shape (K,): the derivative of the objective by each weight."""
    ### BEGIN SOLUTION
    gap = moments - expected_features(F, w)
    return M * gap - l2 * w
    ### END SOLUTION


# %% [markdown]
r"""
A gradient should always be tested against its objective. Nudge each weight both ways, and see what the
objective does.
"""

# %%
slopes, comparison = mrf_gradient(pair_F, pair_w, pair_moments, 10, 2), []
for name, slope, nudge in zip(pair.names, slopes, 1e-5 * np.eye(3), strict=True):
    above = mrf_objective(pair_F, pair_w + nudge, pair_moments, 10, 2)
    below = mrf_objective(pair_F, pair_w - nudge, pair_moments, 10, 2)
    comparison.append([name, slope, (above - below) / 2e-5])

viz.grid(comparison, ["Feature", "Your gradient", "Finite difference"], digits=5)

# %% tags=["claims"]
assert np.allclose(pair_moments, [0.4, 0.2, 0.4]) and peaks[0] + 0.3 < peaks[1] < peaks[2] - 0.3
assert round(mrf_objective(pair_F, pair_w, pair_moments, 10, 0), 3) == -13.322
assert round(mrf_objective(pair_F, pair_w, pair_moments, 10, 2), 3) == -13.802
assert np.allclose(slopes, [4, 2, -3.386], atol=5e-4)
assert all(abs(ours - theirs) < 1e-6 for _, ours, theirs in comparison)

# %% [markdown]
r"""
### There are no false peaks

Climbing was a risky business in chapters 07 and 08, where the summit depended on the start. To see whether
it is here, differentiate once more. Since
$\partial P(x \mid w) / \partial w_j = P(x \mid w) \, (f_j(x) - \mathrm{E}_w[f_j])$,

$$\frac{\partial^2 \log Z}{\partial w_j \, \partial w_k} = \mathrm{E}_w[f_j f_k] - \mathrm{E}_w[f_j] \, \mathrm{E}_w[f_k]
= \mathrm{Cov}_w(f_j, f_k).$$

Now walk from any $w$ along any direction $d$ of length 1. The curvature of the objective along your path is

$$\frac{d^2}{dt^2} J(w + t d) \,\Big|_{t = 0} = -M \sum_{j, k} d_j d_k \, \mathrm{Cov}_w(f_j, f_k) - \lambda_2
= -M \, \mathrm{Var}_w(d \cdot f) - \lambda_2.$$

A variance cannot be negative. So $J$ never curves upwards, anywhere or in any direction: it is **concave**,
and any point with zero slope is a highest point. There is no need for restarts.

There can be a level ridge, if some combination $d \cdot f$ is the same in every state. That happens with
one feature for each cell of a table, since those always add up to 1. All the points of such a ridge give
the same distribution, and with any $\lambda_2 > 0$ there is exactly one maximum. The argument does need
complete data: with gaps, the first term of $\ell$ becomes the logarithm of a sum too, and local maxima can
return.

### Exercise 5: climb

From the weights `start`, take exactly `steps` steps of gradient ascent with the **rate** $\eta$:

$$w \leftarrow w + \eta \, \nabla J(w).$$

Return the whole path, as an array of shape `(steps + 1, K)` whose first row is `start`. There is no stopping
rule, and `steps` may be 0. Do not alter the arrays that you are given.

For the ten cases, from zero, with no penalty and $\eta = 0.05$, one step gives
`[[0, 0, 0], [0.2, 0.1, 0.2]]`.
"""


# %% exercise="fit_mrf" points=2
def fit_mrf(
    F: np.ndarray,
    start: np.ndarray,
    moments: np.ndarray,
    M: int,
    l2: float,
    rate: float,
    steps: int,
) -> np.ndarray:
    """Return the path of gradient ascent: row t holds the weights after t steps."""
    ### BEGIN SOLUTION
    path = [start]
    for _ in range(steps):
        w = path[-1]
        path.append(w + rate * mrf_gradient(F, w, moments, M, l2))
    return np.array(path)
    ### END SOLUTION


# %% [markdown]
r"""
To draw the whole objective we need a model with two weights. Take a ring of four spins that all **share**
one field and one coupling. Sharing needs no new theory: the two features are the sums $\sum_i s_i$ and
$\sum_{(i, j)} s_i s_j$. Here is your code on 200 simulated cases, from four starts.
"""

# %% tags=["folded"] alt="Contours of the log-likelihood over a shared field and a shared coupling. Paths of gradient ascent from the four corners all end at the one summit."
square = pgm.MarkovNetwork.ising(
    {x: ["-", "+"] for x in "ABCD"}, [("A", "B"), ("B", "C"), ("C", "D"), ("D", "A")], shared=True
).with_weights([0.2, 0.3])
square_F = square.features(square.joint_states())
square_moments = square.features(pgm.sample_markov(square, 200, rng=0)).mean(axis=0)

across, up = np.linspace(-1, 1.3, 40), np.linspace(-0.7, 1.1, 40)
heights = [
    [mrf_objective(square_F, np.array([a, b]), square_moments, 200, 0) for a in across] for b in up
]
fig, ax = viz.figure(height=4)
levels = [-1600, -1200, -900, -700, -600, -530, -500]
lines = ax.contour(
    across, up, heights, levels, colors=viz.COLORS["grey"], linewidths=0.7, linestyles="-"
)
ax.clabel(lines, fontsize=8)
ends = []
for corner in [(-0.8, -0.5), (-0.8, 0.9), (1.1, 0.9), (1.1, -0.5)]:
    route = np.array(fit_mrf(square_F, np.array(corner), square_moments, 200, 0, 0.04 / 200, 150))
    ax.plot(*route.T, "o-", markersize=3, linewidth=1)
    ends.append(route[-1])
ax.plot(*ends[0], "k^", markersize=8)
ax.grid(False)
ax.set(xlabel="The shared field", ylabel="The shared coupling")
title = ax.set_title("The log-likelihood (contours, in nats) has one summit (▲)")

# %% [markdown]
r"""
## 4. Six votes

Now real data: six of the 1984 votes in the US House from chapter 07, with yes as $+1$. We keep the 384
members who voted on all six. No vote is plainly the cause of another, but they are far from independent. With a
field for each vote and a coupling for each of the 15 pairs, the model has 21 weights and 64 joint states.
"""

# %%
bills = {
    "budget": "adoption-of-the-budget-resolution",
    "fee freeze": "physician-fee-freeze",
    "El Salvador": "el-salvador-aid",
    "religion": "religious-groups-in-schools",
    "Contras": "aid-to-nicaraguan-contras",
    "crime": "crime",
}
ballots = pgm.load_data("votes").columns(list(bills.values()))
votes = pgm.Dataset({x: ["no", "yes"] for x in bills}, ballots[(ballots >= 0).all(axis=1)])

house = pgm.MarkovNetwork.ising(votes, combinations(bills, 2))
six_F = house.features(house.joint_states())
vote_moments = house.features(votes).mean(axis=0)
print(f"{len(votes)} members; F has the shape {six_F.shape}")

# %% [markdown]
r"""
### Watch the moments close in

Each point in the left panel is a feature, placed by its moment in the data and its moment under your model.
The fit starts from $w = 0$, where all the model's moments are 0, and is finished when every point lies on
the diagonal. The gradient grows in proportion to $M$, so the second slider sets the rate as a multiple of
$1/M$.

**Predict first.** The objective is concave. Does that mean that every step goes up? What will happen as you
raise the rate?
"""


# %% tags=["folded"] alt="Interactive. Left: each feature's moment in the model against its moment in the data; the points close in on the diagonal. Right: the log-likelihood by step, which rises smoothly at low rates and zigzags at high ones."
def climb_votes(pace, steps):
    return np.array(
        fit_mrf(six_F, np.zeros(21), vote_moments, len(votes), 0, pace / len(votes), steps)
    )


def plot_moments(ax, weights):
    own = np.array(expected_features(six_F, weights))
    ax.plot([-1, 1], [-1, 1], color=viz.COLORS["light"])
    ax.plot(vote_moments[6:], own[6:], "o", color=viz.COLORS["blue"], label="pairs")
    ax.plot(vote_moments[:6], own[:6], "s", color=viz.COLORS["orange"], label="single votes")
    ax.set(xlabel="Moment in the data", xticks=[-1, 0, 1], yticks=[-1, 0, 1])
    return np.abs(own - vote_moments).max()


def draw_moments(steps, pace):
    route = climb_votes(pace, steps)
    fig, (left, right) = viz.figure(2)
    left.set(
        ylabel="Moment in the model", title=f"Largest gap: {plot_moments(left, route[-1]):.3f}"
    )
    left.legend(loc="upper left")
    trace = [mrf_objective(six_F, weights, vote_moments, len(votes), 0) for weights in route]
    right.plot(trace, "o-", markersize=3, linewidth=1)
    right.set(xlim=(-1, 61), ylim=(min(-1650, min(trace) - 50), -800), xlabel="Step")
    right.set(ylabel="Log-likelihood (nats)", title=f"Now at {trace[-1]:.1f}")
    return fig


viz.explore(
    draw_moments,
    steps=viz.slider("Steps", 0, 60, 3),
    pace=viz.slider("Rate η × M", 0.05, 0.8, 0.1, 0.05),
)

# %% [markdown]
r"""
Concavity says that the gradient points uphill, but not how far to go. Near the top, a step overshoots by more
than it corrects once $\eta$ exceeds 2 divided by the sharpest curvature. That curvature is $M$ times the
largest $\mathrm{Var}_w(d \cdot f)$, which is about 4.5 here. So above $\eta M \approx 0.45$ the weights
bounce from side to side for ever. Below it, the moments close in.
"""

# %% tags=["folded"] alt="The model's moments against the data's, after 1, 5 and 100 steps. The 21 points draw in towards the diagonal, and by step 100 lie along it."
house_path = climb_votes(0.3, 2000)
fig, axes = viz.figure(3, sharey=True)
for ax, step in zip(axes, [1, 5, 100], strict=True):
    ax.set_title(f"Step {step}: largest gap {plot_moments(ax, house_path[step]):.3f}")
axes[0].set_ylabel("Moment in the model")
axes[0].legend(loc="upper left")
title = fig.suptitle("Learning brings the model's moments to the data's (η × M = 0.3)")

# %% tags=["claims"]
from pgmlearn import learn

assert np.allclose(fit_mrf(pair_F, np.zeros(3), pair_moments, 10, 0, 0.05, 1)[1], [0.2, 0.1, 0.2])
assert np.ptp(ends, axis=0).max() < 1e-3 and len(votes) == 384
assert np.allclose(house_path[-1], learn.fit_mrf(house, votes).model.weights, atol=1e-3)
mass = np.exp(six_F @ house_path[-1])
curvatures = np.linalg.eigvalsh(np.cov(six_F.T, aweights=mass, ddof=0))
assert round(curvatures[-1], 1) == 4.5 and round(curvatures[-1] / curvatures[0], -2) == 200
assert np.abs(np.diff(climb_votes(0.5, 1000)[-2:], axis=0)).max() > 0.1
assert np.allclose(climb_votes(0.4, 2000)[-1], house_path[-1], atol=1e-3)

# %% [markdown]
r"""
The last part of the climb is slow, because the gentlest curvature is 200 times smaller than the sharpest, and
one rate has to serve both. For serious work you would hand your objective and gradient to a method that
learns the curvature as it goes, such as L-BFGS. It arrives at the same place in fewer steps.

### On a tree, arrows make no difference

Here is a check on everything so far. Of all trees over these six votes, the Chow-Liu algorithm of chapter 10
picks the one below. Take any tree, and point its edges away from a root. Each variable then has at most one
parent, so each table involves just the two ends of an edge, and its logarithm can be written with two fields
and a coupling. Conversely, a Markov network on a tree can be written as $P(\text{root})$ times a
$P(\text{child} \mid \text{parent})$ for each edge.

So the two kinds of model hold the same distributions (entries of zero apart), and must reach the **same
maximum likelihood**. For the Bayesian network it comes straight from the counts: each family adds
$\sum_{u, x} M[u, x] \log M[u, x] - \sum_u M[u] \log M[u]$. For the Markov network, your code has to climb.
"""

# %% alt="One tree over six votes, with arrows and without. Budget is joined to fee freeze, fee freeze to El Salvador, and El Salvador to religion, Contras and crime."
arcs = [
    ("budget", "fee freeze"),
    ("fee freeze", "El Salvador"),
    ("El Salvador", "religion"),
    ("El Salvador", "Contras"),
    ("El Salvador", "crime"),
]
tree = pgm.MarkovNetwork.ising(votes, arcs)
alike = {"positions": viz.positions(arcs)}
viz.row(
    viz.graph(arcs, title="Bayesian network", **alike),
    viz.graph(tree, title="Markov network", **alike),
)


# %%
def m_log_m(names):
    """The sum of M log M over the combinations of these votes."""
    counts = np.unique(votes.columns(names), axis=0, return_counts=True)[1]
    return counts @ np.log(counts)


by_counting = m_log_m(["budget"]) - 384 * np.log(384)
by_counting += sum(m_log_m([u, x]) - m_log_m([u]) for u, x in arcs)

tree_F, tree_moments = tree.features(tree.joint_states()), tree.features(votes).mean(axis=0)
tree_w = fit_mrf(tree_F, np.zeros(11), tree_moments, 384, 0, 0.3 / 384, 1000)[-1]
maxima = {
    "Tree with arrows, by counting": by_counting,
    "Tree without arrows, by climbing": mrf_objective(tree_F, tree_w, tree_moments, 384, 0),
    "All 15 edges, by climbing": mrf_objective(six_F, house_path[-1], vote_moments, 384, 0),
}
viz.grid(maxima.items(), ["Model", "Log-likelihood (nats)"])

# %% [markdown]
r"""
The first two agree. In the tree, each fitted coupling even has a formula of its own, in the four counts of its
edge: $\frac14 \log \frac{M[+,+] \, M[-,-]}{M[+,-] \, M[-,+]}$. Cycles in the graph spoil that.
"""

# %% tags=["folded"]
couplings = []
for k, (u, x) in enumerate(arcs):
    a, b, c, d = np.unique(votes.columns([u, x]), axis=0, return_counts=True)[1]
    in_full = house_path[-1][house.names.index(f"{u} × {x}")]
    couplings.append([f"{u} — {x}", np.log(a * d / (b * c)) / 4, tree_w[6 + k], in_full])
viz.grid(couplings, ["Edge", "From its counts", "Fitted in the tree", "Fitted with all 15 edges"])

# %% tags=["claims"]
assert set(learn.chow_liu(votes).arcs) == set(arcs)
assert np.isclose(
    by_counting, pgm.log_likelihood(learn.fit_mle(learn.chow_liu(votes), votes), votes)
)
assert abs(by_counting - maxima["Tree without arrows, by climbing"]) < 1e-4
assert all(abs(a - b) < 5e-4 and abs(c) < abs(b) for _, a, b, c in couplings)

# %% [markdown]
r"""
In a tree, an edge is the only route between its ends, so it must explain all of their agreement. With
cycles, other routes explain part of it, and here every one of the five couplings gets weaker.

## 5. Two priors

### L2 keeps the weights finite

Suppose that we had seen only every tenth member, 39 in all. Among them, some pairs of votes never show one of
their four combinations. To match the moments, the model must give that combination probability 0, and no
finite score can do that. So the likelihood has no maximum. It rises for ever, ever more slowly, as the
weights head for infinity. This is the zero count of chapter 02 in a new disguise, and again the cure is a
prior. We fit the 39 with several values of $\lambda_2$, and score each fit on the other 345 members.
"""

# %%
few, others = votes[::10], votes[np.arange(len(votes)) % 10 > 0]
few_moments, other_moments = house.features(few).mean(axis=0), house.features(others).mean(axis=0)
penalised = {
    l2: np.array(fit_mrf(six_F, np.zeros(21), few_moments, 39, l2, 1 / (5 * 39 + l2), 3000))
    for l2 in [0, 0.3, 1, 3, 10, 30, 100]
}

# %% tags=["folded"] alt="Left: the largest weight by step. It keeps growing with no penalty, and levels off with penalties of 1 and 10. Right: log-likelihood per member against the penalty. It only falls on the 39 members fitted, and peaks at 10 on the other 345."
fig, (left, right) = viz.figure(2)
for strength in [0, 1, 10]:
    sizes = np.abs(penalised[strength][1:]).max(axis=1)
    left.semilogx(range(1, 3001), sizes, label=f"λ₂ = {strength}")
left.set(
    xlabel="Step", ylabel="Size of the largest weight", title="With no prior, weights run away"
)
left.legend()
strengths, per_member = list(penalised)[1:], {}
for label, seen in [("the 39 fitted", few_moments), ("the other 345", other_moments)]:
    per_member[label] = [mrf_objective(six_F, penalised[s][-1], seen, 1, 0) for s in strengths]
    right.semilogx(strengths, per_member[label], marker="o", label=label)
right.set_xticks(strengths, map(str, strengths))
right.set(
    xlabel="λ₂", ylabel="Log-likelihood (nats per member)", title="A moderate prior predicts best"
)
legend = right.legend()

# %% tags=["claims"]
assert (len(few), len(others)) == (39, 345)
assert sum(len(np.unique(few.columns(e), axis=0)) < 4 for e in house.edges) > 1
for strength in strengths:
    reference = learn.fit_mrf(house, few, l2=strength).model.weights
    assert np.allclose(penalised[strength][-1], reference, atol=0.01)
assert (np.diff(per_member["the 39 fitted"]) < 0).all()
assert strengths[np.argmax(per_member["the other 345"])] == 10

# %% [markdown]
r"""
The penalty always costs likelihood on the cases that were fitted, so those cannot choose $\lambda_2$. Cases
that were held out can, and of these values they prefer 10. At the penalised maximum the moments no longer
match exactly. They differ by $\lambda_2 w_k / M$, a gap that closes as data arrive.

### L1 chooses the edges

A coupling of exactly 0 is a missing edge. So a prior that gave exact zeros would learn the *graph*, with no
search at all. The Gaussian does not: its pull $\lambda_2 w_k$ fades as a weight nears 0, and the faintest
accident of the sample can hold the weight off it. The **Laplace** prior,
$P(w_k) \propto e^{-\lambda_1 |w_k|}$, gives the **L1 penalty** instead:

$$\text{maximise} \quad \ell(w) - \lambda_1 \sum_k |w_k|.$$

This is still concave. But its pull has the full strength $\lambda_1$ right up to 0, where it has a corner. A
weight stays at exactly 0 unless the data pull harder than that, $|\partial \ell / \partial w_k| > \lambda_1$.

A corner has no gradient, and plain ascent would hop back and forth across it. So we split each step in two.
First climb $\ell$ alone. Then move every weight towards 0 by $\eta\lambda_1$, *stopping if it gets there*:

$$v = w + \eta \, \nabla \ell(w), \qquad w_k \leftarrow \mathrm{sign}(v_k) \, \max\big(|v_k| - \eta \lambda_1,\; 0\big).$$

The second half is called **soft thresholding**, and the whole is *proximal* gradient ascent.

### Problem 2: does the edge get in?

Look carefully at which penalty you have been given.
"""

# %% problem="leaving_zero"

# %% [markdown]
r"""
### Exercise 6: climb and shrink

Take exactly `steps` such steps from `start`, and return **only the final weights**. You are handed a function:
`gradient(w)` returns $\nabla\ell(w)$ as an array, with no penalty in it. Every weight is shrunk, `steps` may
be 0, and `start` must not be altered.

Let `gradient(w)` be $(3, -2, 0.5) - w$, with $\lambda_1 = 1$ and $\eta = 0.5$. From zero, the first step has
$v = (1.5, -1, 0.25)$ and ends at $(1, -0.5, 0)$. The second ends at $(1.5, -0.75, 0)$.
"""


# %% exercise="fit_sparse" points=2
def fit_sparse(gradient, start: np.ndarray, l1: float, rate: float, steps: int) -> np.ndarray:
    """Return the weights after `steps` rounds of a gradient step and then soft thresholding."""
    ### BEGIN SOLUTION
    w = start
    for _ in range(steps):
        v = w + rate * gradient(w)
        w = np.sign(v) * np.maximum(np.abs(v) - rate * l1, 0)
    return w
    ### END SOLUTION


# %% [markdown]
r"""
To judge a learned graph we must know the true one. So we simulate 400 cases from a ring of six spins, offer
the learner all 15 pairs, and follow each coupling as the penalty grows.
"""

# %% tags=["folded"] alt="Fifteen fitted couplings as the penalty grows. Under L2 the six true edges shrink smoothly, and no coupling reaches zero. Under L1 the nine false ones reach exactly zero first, while the true ones survive."
six_pairs = list(combinations(range(6), 2))
ring_edges = {(0, 1): 0.6, (1, 2): -0.5, (2, 3): 0.4, (3, 4): 0.5, (4, 5): -0.35, (0, 5): 0.3}
ring = pgm.MarkovNetwork.ising({x: ["-", "+"] for x in "ABCDEF"}, combinations("ABCDEF", 2))
ring = ring.with_weights([0] * 6 + [ring_edges.get(edge, 0) for edge in six_pairs])
in_ring = ring.weights[6:] != 0


def exact_gradient(cases):
    """The gradient of the log-likelihood of cases of six spins, as a function of the weights."""
    seen = ring.features(cases).mean(axis=0)
    return lambda weights: np.array(mrf_gradient(six_F, weights, seen, len(cases), 0))


ring_cases = pgm.sample_markov(ring, 400, rng=0)
ring_moments, ring_slope = ring.features(ring_cases).mean(axis=0), exact_gradient(ring_cases)
l2s, l1s = np.linspace(0, 1000, 21), np.linspace(0, 250, 26)
by_l2 = [fit_mrf(six_F, np.zeros(21), ring_moments, 400, s, 1 / (1200 + s), 100)[-1] for s in l2s]
by_l1 = [fit_sparse(ring_slope, np.zeros(21), s, 1 / 1200, 100) for s in l1s]

fig, (left, right) = viz.figure(2, sharey=True)
for ax, penalties, fits in [(left, l2s, by_l2), (right, l1s, by_l1)]:
    found = np.array(fits)[:, 6:]
    true = ax.plot(penalties, found[:, in_ring], "-", color=viz.COLORS["blue"], linewidth=1.5)
    false = ax.plot(penalties, found[:, ~in_ring], "--", color=viz.COLORS["orange"], linewidth=1.2)
left.set(xlabel="λ₂", ylabel="Fitted coupling", title="L2 shrinks them all, and removes none")
right.set(xlabel="λ₁", title="L1 removes the false edges first")
legend = right.legend([true[0], false[0]], ["the 6 true edges", "the 9 other pairs"])

# %% tags=["claims"]
example = [fit_sparse(lambda v: [3, -2, 0.5] - v, np.zeros(3), 1, 0.5, k) for k in (1, 2)]
assert np.allclose(example, [[1, -0.5, 0], [1.5, -0.75, 0]])
assert np.all(np.array(by_l2)[:, 6:] != 0)
assert any(np.array_equal(weights[6:] != 0, in_ring) for weights in by_l1)
reference = learn.fit_mrf(ring, ring_cases, l1=l1s[3]).model.weights
assert np.allclose(by_l1[3], reference, atol=1e-3) and np.array_equal(by_l1[3] == 0, reference == 0)

# %% [markdown]
r"""
Over a range of $\lambda_1$, the edges that survive are exactly the ring. They pay for it by being too weak, so
a common practice is to choose the edges with L1, and then refit those alone with a gentler penalty.

## 6. Learning without Z

Now for the 25 magnets. They have 33 million joint states, and with all 300 pairs on offer, `F` would fill
87 GB. When the graph is sparse, *variable elimination* gives $Z$ and the moments without any such list, by
summing out one spin at a time. But we do not know the graph, and when every pair is joined, elimination too
needs a table over all the spins. Each further magnet doubles it.

There is a way round. Ask the model a smaller question: what is the probability of one spin, *given all the
others*? That is a ratio of probabilities, so **$Z$ cancels**. So does every term of the score that does not
involve $s_i$. What remains is $s_i h_i$, where the **local field** $h_i$ is the total pull on the spin:

$$h_i = w_i + \sum_{j \text{ a neighbour of } i} w_{ij} \, s_j, \qquad
P(s_i \mid \text{the rest}) = \frac{e^{s_i h_i}}{e^{h_i} + e^{-h_i}} = \frac{1}{1 + e^{-2 s_i h_i}}.$$

A weighted sum put through that S-shaped curve is known as a *logistic regression*, here of each spin on its
neighbours. The **pseudo-likelihood** multiplies these probabilities, over all spins and all cases. Its
logarithm is

$$\ell_{\text{pseudo}}(w) = \sum_m \sum_i \log P\big(s_i[m] \mid \text{the rest of case } m\big)
= -\sum_m \sum_i \log\big(1 + e^{-2 s_i[m] \, h_i[m]}\big).$$

It is not the likelihood, nor an approximation to its value: the chain rule conditions each spin only on the
spins *before* it. But it is a sound thing to maximise. Each term is the log-likelihood of a log-linear
model with two states, so the sum is concave. And if the data come from a model of our form, then in the
long run each term is largest at the true conditional, so the true weights maximise them all at once. The
estimate is *consistent*.

### Problem 3: one factor of the pseudo-likelihood

Part of the problem is to see which of the numbers you do not need.
"""

# %% problem="one_spin_given_the_rest"

# %% [markdown]
r"""
### Exercise 7: the pseudo-likelihood

Return $\ell_{\text{pseudo}}(w)$ for an Ising model with $n$ spins.

| | |
|---|---|
| `spins` | a float array of shape `(M, n)`, holding −1 and +1 |
| `edges` | a list of pairs `(i, j)` of column numbers. Each edge is listed once, either way round. There may be none |
| `w` | the $n$ fields, and then one coupling for each edge, in the order of `edges` |

A local field may be in the thousands. `np.logaddexp(0, a)` gives $\log(1 + e^a)$ without overflow.

Take `pair_w`, the edges `[(0, 1)]` and the two cases `[[1, 1], [1, -1]]`. Each spin has probability 0.8 in the
first case and 0.2 in the second, so the result is $2 \log 0.8 + 2 \log 0.2 = -3.665$.
"""


# %% exercise="pseudo_loglik" points=2
def pseudo_loglik(spins: np.ndarray, edges: list[tuple[int, int]], w: np.ndarray) -> float:
    """Return the sum, over cases and spins, of log P(this spin | the rest of its case)."""
    ### BEGIN SOLUTION
    n = spins.shape[1]
    couplings = np.zeros((n, n))
    for (i, j), weight in zip(edges, w[n:], strict=True):
        couplings[i, j] = couplings[j, i] = weight
    h = w[:n] + spins @ couplings
    return -np.logaddexp(0, -2 * spins * h).sum()
    ### END SOLUTION


# %% [markdown]
r"""
One term of the sum is $s_i h_i - \log(e^{h_i} + e^{-h_i})$. Its derivative by $h_i$ is the **residual**

$$r_i = s_i - \tanh h_i,$$

which is the spin minus its expected value given its neighbours: data minus model once more. A field $w_i$
enters only $h_i$. A coupling $w_{ij}$ enters *two* local fields, $h_i$ with the factor $s_j$ and $h_j$ with the
factor $s_i$. So, by the chain rule,

$$\frac{\partial \ell_{\text{pseudo}}}{\partial w_i} = \sum_m r_i[m], \qquad
\frac{\partial \ell_{\text{pseudo}}}{\partial w_{ij}} = \sum_m \big( r_i[m] \, s_j[m] + r_j[m] \, s_i[m] \big).$$

### Exercise 8: its gradient

Return these slopes, in the order of `w`. The arguments are those of exercise 7. In its example
$\tanh(\log 2) = 0.6$, so the residuals are `[[0.4, 0.4], [1.6, -1.6]]` and the result is `[2, -1.2, -2.4]`.
Work on whole columns if you can, as in `h[:, i] += weight * spins[:, j]`. The last experiment has 1,000
cases and 300 edges, and with a loop over the cases it takes about a minute.
"""


# %% exercise="pseudo_gradient" points=2
def pseudo_gradient(spins: np.ndarray, edges: list[tuple[int, int]], w: np.ndarray) -> np.ndarray:
    """Return an array shaped like w: the derivative of pseudo_loglik by each weight."""
    ### BEGIN SOLUTION
    n = spins.shape[1]
    couplings = np.zeros((n, n))
    for (i, j), weight in zip(edges, w[n:], strict=True):
        couplings[i, j] = couplings[j, i] = weight
    residuals = spins - np.tanh(w[:n] + spins @ couplings)
    products = residuals.T @ spins
    by_edge = [products[i, j] + products[j, i] for i, j in edges]
    return np.concatenate([residuals.sum(axis=0), by_edge])
    ### END SOLUTION


# %% [markdown]
r"""
What does the short cut cost? On the ring we can afford both methods, with no penalty, and we know the true
weights. The table gives the root-mean-square error of the 21 fitted weights.
"""


# %%
def pseudo_slope(cases, edges):
    """The gradient of the pseudo-likelihood of these cases, as a function of the weights."""
    signs = 2.0 * cases.codes - 1
    return lambda weights: np.array(pseudo_gradient(signs, edges, weights))


errors = []
for size in [100, 400, 1600]:
    drawn = pgm.sample_markov(ring, size, rng=size)
    both = [exact_gradient(drawn), pseudo_slope(drawn, six_pairs)]
    fits = [fit_sparse(slope, np.zeros(21), 0, 0.25 / size, 200) for slope in both]
    errors.append([size, *np.sqrt(np.mean((np.array(fits) - ring.weights) ** 2, axis=1))])

viz.grid(
    errors, ["Cases", "Error of the likelihood's fit", "Error of the pseudo-likelihood's"], digits=4
)

# %% tags=["claims"]
two_cases = np.array([[1.0, 1], [1, -1]])
assert round(pseudo_loglik(two_cases, [(0, 1)], pair_w), 3) == -3.665
assert np.allclose(pseudo_gradient(two_cases, [(0, 1)], pair_w), [2, -1.2, -2.4])
assert 2**25 // 10**6 == 33 and round(2**25 * 325 * 8 / 1e9) == 87
assert all(abs(pseudo / exact - 1) < 0.15 for _, exact, pseudo in errors)
assert errors[-1][2] < errors[0][2] / 2
assert np.allclose(fits[1], learn.fit_mrf(ring, drawn, pseudo=True).model.weights, atol=1e-3)

# %% [markdown]
r"""
Here it costs almost nothing, and both errors shrink as data arrive. That is not always so. When couplings
are very strong, a spin is all but determined by its neighbours, and the conditionals say little about
anything else. The method also needs complete cases, and it does not make $Z$ any easier when you come to
*use* the model.

## 7. The twenty-five magnets

The magnets are simulated. They sit on a 5 × 5 grid, and the 40 pairs of neighbours have couplings of random
sign, with sizes between 0.2 and 0.6. Your code is told none of this. It gets the snapshots, and all 300
pairs as candidates.
"""

# %% tags=["folded"] alt="Six snapshots of the magnets, each a 5 by 5 grid of dark and light squares with no obvious pattern."
places = {str(i + 1): (i % 5, i // 5) for i in range(25)}
candidates, named = list(combinations(range(25), 2)), list(combinations(places, 2))
wired = np.array([j - i == 5 or (j - i == 1 and j % 5 > 0) for i, j in candidates])


def magnets_with(chosen):
    """An Ising model of the magnets, with an edge for each chosen candidate."""
    states = {x: ["down", "up"] for x in places}
    return pgm.MarkovNetwork.ising(states, [named[k] for k in np.flatnonzero(chosen)])


nature = np.random.default_rng(1)
true_couplings = nature.uniform(0.2, 0.6, 40) * nature.choice([-1, 1], 40)
magnets = magnets_with(wired).with_weights([0] * 25 + list(true_couplings))
snapshots = pgm.sample_markov(magnets, 1000, nature)

fig, axes = viz.figure(6, height=1.9)
for ax, snapshot in zip(axes, snapshots.codes, strict=False):
    ax.imshow(snapshot.reshape(5, 5), cmap="Blues", vmin=-0.2, vmax=1.2)
    ax.axis("off")
title = fig.suptitle("Six of the 1,000 snapshots (bold blue is up)")

# %% [markdown]
r"""
We need a value for $\lambda_1$, and must not peek. For a pair that is not coupled, the slope of the
pseudo-likelihood at the true weights is noise: a sum of $M$ independent terms whose mean is 0 and whose
standard deviation is at most 2. The sum's own is therefore at most $2\sqrt{M} \approx 63$. Three times that
should keep out nearly all of the false edges, so we take $\lambda_1 = 190$.

The rival is the obvious method, which picks the most strongly correlated pairs. We give it a hint that your
code does not get: that there are 40 edges.
"""

# %%
learned = np.array(
    fit_sparse(pseudo_slope(snapshots, candidates), np.zeros(325), 190, 0.15 / 1000, 80)
)
kept = learned[25:] != 0

correlations = np.abs(np.corrcoef(snapshots.codes.T))[np.triu_indices(25, k=1)]
correlated = correlations >= np.sort(correlations)[-40]

# %% tags=["folded"] alt="Two learned graphs against the true 5 by 5 grid. The 40 most correlated pairs miss five or more true edges, and take as many false ones. The L1 fit finds all or nearly all 40, and hardly any others."
viz.row(
    *[
        viz.graph_difference(magnets_with(chosen), magnets, positions=places, title=method)
        for method, chosen in [("The 40 most correlated pairs", correlated), ("Your fit", kept)]
    ]
)

# %% [markdown]
r"""
Correlation makes the mistake of section 1. It joins magnets that merely share a strongly coupled neighbour, and
those crowd out the weak true edges. Your fit asks whether one spin helps to predict another *once the rest are
known*, and finds all the true edges or nearly all. A false one can get in too: L1 has weakened the true
couplings, which leaves a little agreement for other pairs to explain. Such a pair's coupling is small.
"""

# %% tags=["folded"] alt="Fitted against true couplings. The 40 true edges follow the diagonal, but lie nearer to zero than it does. The 260 other pairs are at zero or within 0.1 of it."
truth = np.zeros(300)
truth[wired] = true_couplings
fig, ax = viz.figure()
ax.plot([-0.62, 0.62], [-0.62, 0.62], color=viz.COLORS["light"], label="a perfect fit")
ax.plot(truth[wired], learned[25:][wired], "o", color=viz.COLORS["blue"], label="the 40 true edges")
ax.plot(
    truth[~wired], learned[25:][~wired], "x", color=viz.COLORS["red"], label="the 260 other pairs"
)
ax.set(xlabel="True coupling", ylabel="Fitted coupling")
ax.set_title("L1 shrinks the true couplings, and holds nearly all the others at zero")
legend = ax.legend(loc="upper left")

# %% tags=["claims"]
assert wired.sum() == 40 and (kept & wired).sum() >= 38 and 0 < (kept & ~wired).sum() <= 9
assert (correlated & wired).sum() <= 35 and np.abs(learned[25:][~wired]).max() < 0.1
assert np.mean(np.abs(learned[25:][wired]) < np.abs(true_couplings)) > 0.9
reference = learn.fit_mrf(magnets_with(np.ones(300)), snapshots, l1=190, pseudo=True).model.weights
assert np.allclose(learned, reference, atol=1e-3)

# %% [markdown]
r"""
That is the graph of a model with 33 million states, from one concave problem, and $Z$ was never computed.
Chapter 12 takes the same gradient to handwriting. There the graph is a chain, and $Z$ is cheap enough to
compute afresh for every word.

## 8. A question in words

A colleague fits an Ising model to 50 complete cases, with no penalty and a small rate. Two of his spins
agree in all 50. After 100,000 steps the coupling between them is still growing. "It must be stuck on the
way to a poor local maximum," he says. "I'll try twenty random restarts, as we did for EM."

Will restarts help? Why does the coupling keep growing? What should he do instead, and how will the moments
of his new fit compare with those of the data?

*A full answer (1) says whether there can be a poor local maximum, and why; (2) explains the growth by means
of the gradient; and (3) gives a remedy, a way to set its strength, and its effect on that pair's moment.
Write yours in the next cell. Working alone, you can then compare it with the model answer.*
"""

# %% [markdown] question="growing_coupling"
r"""
Restarts will not help. With complete data, the curvature of the log-likelihood in any direction is $-M$ times a
variance, so it is concave and has no poor local maxima. Every restart will do the same thing.

The moment of $s_i s_j$ in the data is exactly 1. With finite weights every state has some probability, so the
model's moment is less than 1. The slope for that coupling, $M (1 - \mathrm{E}_w[s_i s_j])$, is therefore always
positive. The likelihood has no maximum, and the fit is heading for a model in which the two spins *cannot*
disagree, on the strength of 50 cases.

He should add a prior, such as an L2 penalty, and choose $\lambda_2$ by the likelihood of held-out cases
(with so few, by cross-validation). There is then exactly one maximum. At it, the model's moment for the
pair is $1 - \lambda_2 w_{ij} / M$. It falls a little short of the data's, which leaves some probability for
a disagreement that he has not yet seen.
"""

# %% [markdown]
r"""
## Summary

- A **log-linear model** is $P(x \mid w) = e^{\,w \cdot f(x)} / Z(w)$. The **partition function** ties all
  the weights together, so the likelihood does not decompose.
- The gradient is $M$ times **the data's moments minus the model's**. Each step needs inference.
- With complete data the log-likelihood is **concave**. On a **tree**, its maximum is that of the Bayesian
  network with the same edges.
- An **L2** penalty is a Gaussian prior, and keeps the weights finite. An **L1** penalty is a Laplace prior,
  and sets some of them to exactly zero.
- The **pseudo-likelihood** predicts each variable from the rest. It is concave and consistent, and needs no
  $Z$.

### Further reading

- Koller and Friedman, *Probabilistic Graphical Models* (2009), chapter 20.
- Wainwright and Jordan, "Graphical models, exponential families, and variational inference" (2008), on the
  correspondence between weights and moments.
- Besag, "Statistical analysis of non-lattice data" (1975), for the pseudo-likelihood.
- Ravikumar, Wainwright and Lafferty, "High-dimensional Ising model selection using ℓ1-regularized logistic
  regression" (2010), on when L1 finds the true graph.
- The votes were collected by Schlimmer (1987) for the UCI repository.
"""
