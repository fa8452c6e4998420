"""Prints what OpenSpiel's meta-solvers give on fixed payoff tensors, as JSON."""

import contextlib
import json
import sys
from importlib.metadata import version

import numpy as np
import pyspiel
from open_spiel.python.algorithms import lp_solver, projected_replicator_dynamics, regret_matching
from open_spiel.python.egt import alpharank

Tensors = list[np.ndarray]
STEPS = 5000


def cases() -> dict[str, Tensors]:
    random = np.random.default_rng(1)
    cycle = np.array([[0.3, -1, 2], [1, 0.1, -1], [-1.5, 0.7, 0.2]])
    wide = random.uniform(-3, 3, (5, 7)).round(2)
    return {
        "zero-sum 3x3": [cycle, -cycle],
        "zero-sum 5x7": [wide, -wide],
        "coordination 2x3": [np.array([[3.0, 0, 0.5], [0, 2, 1]]), np.array([[2.0, 0, 1], [0, 3, 0.5]])],
        "three players with ties": [random.integers(-4, 5, (3, 4, 2)).astype(float) for _ in range(3)],
        "four players": [random.uniform(-1, 1, (2, 3, 2, 2)).round(2) for _ in range(4)],
    }


def solve(tensors: Tensors, steps: int) -> dict:
    shape = tensors[0].shape
    joint = alpharank.sweep_pi_vs_epsilon(tensors).reshape(shape)
    answers = {
        "prd": projected_replicator_dynamics.projected_replicator_dynamics(tensors, prd_iterations=steps),
        "rm": regret_matching.regret_matching(tensors, iterations=steps),
        "alpharank": [joint.sum(tuple(q for q in range(len(shape)) if q != p)) for p in range(len(shape))],
    }
    if len(shape) == 2 and np.array_equal(tensors[0], -tensors[1]):
        answers["nash"] = lp_solver.solve_zero_sum_matrix_game(pyspiel.create_matrix_game(*tensors))[:2]
    mixtures = {name: [np.ravel(x).tolist() for x in answer] for name, answer in answers.items()}
    nudged = regret_matching.regret_matching([np.nextafter(t, np.inf) for t in tensors], iterations=steps)
    drift = {"rm": max(np.abs(a - b).max() for a, b in zip(nudged, answers["rm"]))}
    payoffs = [t.ravel().tolist() for t in tensors]
    return {"sizes": shape, "payoffs": payoffs, "steps": steps, "mixtures": mixtures, "drift": drift}


with contextlib.redirect_stdout(sys.stderr):
    # The first case takes the default number of steps, which is slow in Python.
    results = [
        {"name": name, **solve(tensors, STEPS if k else 100_000)} for k, (name, tensors) in enumerate(cases().items())
    ]
head = {
    "version": 1,
    "source": f"Measured with OpenSpiel {version('open_spiel')} (Google DeepMind, Apache-2.0)",
    "command": "npm run bench -- psro-reference",
    "layout": "payoffs has a tensor per player, in which the last player's policy varies fastest",
    "drift": "how far OpenSpiel's own answer moves when each payoff changes in its last bit",
}
print(json.dumps(head, indent=1)[:-2] + ',\n "cases": [\n  ' + ",\n  ".join(map(json.dumps, results)) + "\n ]\n}")
