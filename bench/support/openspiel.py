"""Times OpenSpiel's C++ CFR+ solver. Arguments: a game string and a number of iterations. Prints JSON."""

import json
import sys
import time

import pyspiel


def main(game_string: str, iterations: int) -> None:
    game = pyspiel.load_game(game_string)
    solver = pyspiel.CFRPlusSolver(game)
    started = time.process_time()
    for _ in range(iterations):
        solver.evaluate_and_update_policy()
    seconds = time.process_time() - started
    print(json.dumps({"seconds": seconds, "nashConv": pyspiel.nash_conv(game, solver.average_policy())}))


main(sys.argv[1], int(sys.argv[2]))
