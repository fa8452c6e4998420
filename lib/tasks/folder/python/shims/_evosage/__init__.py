"""Keeps a program out of its evaluator's sandbox: `guard` and `stand_in` run beside the evaluator, `twin` beside the program."""
