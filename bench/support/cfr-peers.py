"""Another library's CFR+ solver, as a contender of race.ts: cfr-peers.py openspiel|liteefg GAME"""

import os
import sys
import time
from collections.abc import Callable

import pyspiel

# One iteration, and the NashConv of the average policy.
Solver = tuple[Callable[[], None], Callable[[], float]]


def openspiel(game: pyspiel.Game) -> Solver:
    solver = pyspiel.CFRPlusSolver(game)
    return solver.evaluate_and_update_policy, lambda: pyspiel.nash_conv(game, solver.average_policy())


def liteefg(game: pyspiel.Game) -> Solver:
    import LiteEFG
    from LiteEFG.baselines import CFRplus

    LiteEFG.set_threads(1)
    graph = CFRplus.graph()
    environment = LiteEFG.OpenSpielEnv(game, traverse_type="Enumerate")
    environment.set_graph(graph)
    policy = graph.current_strategy()

    def iterate() -> None:
        # Averaging first counts the policy that is played, as OpenSpiel and evosage do.
        environment.update_strategy(policy)
        graph.update_graph(environment)

    return iterate, lambda: sum(environment.exploitability(policy, "linear-avg-iterate"))


def main(library: str, game: str) -> None:
    # LiteEFG prints its progress, which must not mix with the answers.
    answers, sys.stdout = sys.stdout, open(os.devnull, "w")
    iterate, nash_conv = {"openspiel": openspiel, "liteefg": liteefg}[library](pyspiel.load_game(game))
    for line in sys.stdin:
        started = time.process_time()
        for _ in range(int(line)):
            iterate()
        print(time.process_time() - started if int(line) else nash_conv(), file=answers, flush=True)


main(*sys.argv[1:])
