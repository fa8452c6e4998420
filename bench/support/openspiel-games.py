"""Reads a JSON list of games, and prints OpenSpiel's sizes and NashConv for each. See ../openspiel-games.ts."""

import json
import sys
from collections.abc import Callable
from fractions import Fraction

import pyspiel

Recall = Callable[[pyspiel.State], str]


def write_nodes(state: pyspiel.State, recall: Recall, lines: list[str], sets: dict[int, dict[str, int]]) -> None:
    """Appends the tree below a state in Gambit's format, with the information sets that `recall` names."""
    if state.is_terminal():
        lines.append(f't "" {len(lines)} "" {{ {" ".join(map(repr, state.returns()))} }}')
        return
    if state.is_chance_node():
        shares = (f'"{action}" {Fraction(p).limit_denominator(10**6)}' for action, p in state.chance_outcomes())
        lines.append(f'c "" {len(lines)} "" {{ {" ".join(shares)} }} 0')
    else:
        own = sets.setdefault(state.current_player(), {})
        number = own.setdefault(recall(state), len(own) + 1)
        actions = " ".join(f'"{action}"' for action in state.legal_actions())
        lines.append(f'p "" {state.current_player() + 1} {number} "{number}" {{ {actions} }} 0')
    for action in state.legal_actions():
        write_nodes(state.child(action), recall, lines, sets)


def from_states(states: list[pyspiel.State], recall: Recall) -> pyspiel.Game:
    """The game of two players that starts in one of these states, each as likely."""
    lines = ['EFG 2 R "" { "0" "1" } ""']
    if len(states) > 1:
        shares = " ".join(f'"{k}" 1/{len(states)}' for k in range(len(states)))
        lines.append(f'c "" 1 "" {{ {shares} }} 0')
    sets: dict[int, dict[str, int]] = {}
    for state in states:
        write_nodes(state, recall, lines, sets)
    return pyspiel.load_efg_game("\n".join(lines) + "\n")


def with_recall(game: pyspiel.Game) -> pyspiel.Game:
    """Goofspiel with open bids, in which a player also remembers the order of the bids."""
    return from_states([game.new_initial_state()], lambda s: str(s.history()[: len(s.history()) - s.current_player()]))


def river(board: list[int], deals: list[list[int]], pot: int, stack: int) -> pyspiel.Game:
    """Hold'em from the last card on, after each deal has been checked down to there."""
    blind = pot // 2
    game = pyspiel.load_game(
        "universal_poker(betting=nolimit,bettingAbstraction=fcpa,numRounds=4,numRanks=13,numSuits=4,numHoleCards=2,"
        f"numBoardCards=0 3 1 1,firstPlayer=1 1 1 1,blind={blind} {blind},stack={blind + stack} {blind + stack})"
    )
    states = []
    for deal in deals:
        state, cards = game.new_initial_state(), deal + board
        while cards:
            state.apply_action(cards.pop(0) if state.is_chance_node() else 1)
        states.append(state)
    return from_states(states, lambda state: state.information_state_string())


def measure(game: pyspiel.Game) -> dict[str, object]:
    sets: list[set[str]] = [set() for _ in range(game.num_players())]
    nodes, waiting = 0, [game.new_initial_state()]
    while waiting:
        state = waiting.pop()
        nodes += 1
        if state.is_player_node():
            sets[state.current_player()].add(state.information_state_string())
        waiting.extend(map(state.child, state.legal_actions()))
    solver = pyspiel.CFRPlusSolver(game)
    uniform = pyspiel.nash_conv(game, solver.average_policy())
    # A policy that plays the k-th action in proportion to k has none of the ties that rounding breaks.
    rising = {
        name: [(action, 2 * (k + 1) / len(even) / (len(even) + 1)) for k, (action, _) in enumerate(sorted(even))]
        for name, even in pyspiel.UniformRandomPolicy(game).policy_table().items()
    }
    for _ in range(10):
        solver.evaluate_and_update_policy()
    return {
        "nodes": nodes,
        "infosets": [len(own) for own in sets],
        "uniformNashConv": uniform,
        "risingNashConv": pyspiel.nash_conv(game, rising),
        "cfrPlusNashConvAfter10": pyspiel.nash_conv(game, solver.average_policy()),
    }


def load(request: dict) -> pyspiel.Game:
    if "efg" in request:
        return pyspiel.load_efg_game(request["efg"])
    if "river" in request:
        return river(**request["river"])
    game = pyspiel.load_game_as_turn_based(request["game"])
    return with_recall(game) if "imp_info=False" in request["game"] else game


print(json.dumps([{"game": request["game"], **measure(load(request))} for request in json.load(sys.stdin)]))
