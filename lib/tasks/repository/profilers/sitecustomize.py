"""Samples where a Python process spends its CPU time, and reports that on standard error when it exits."""

import atexit
import json
import os
import signal
import sys
from collections import Counter
from types import FrameType
from typing import Optional

ROOT = os.getcwd() + os.sep
own: Counter = Counter()
total: Counter = Counter()
samples = 0


def sample(_: int, frame: Optional[FrameType]) -> None:
    global samples
    samples += 1
    stack = []
    while frame:
        code = frame.f_code
        path = os.path.join(ROOT, code.co_filename)
        if path.startswith(ROOT) and "site-packages" not in path and not code.co_filename.startswith("<"):
            stack.append(f"{path[len(ROOT):]}:{code.co_firstlineno} {code.co_name}")
        frame = frame.f_back
    own.update(stack[:1])
    total.update(set(stack))


def report() -> None:
    signal.setitimer(signal.ITIMER_PROF, 0)
    places = [[place, own[place], count] for place, count in total.items()]
    print("\nevosage-profile", json.dumps({"samples": samples, "places": places}), file=sys.stderr)


signal.signal(signal.SIGPROF, sample)
signal.setitimer(signal.ITIMER_PROF, 0.002, 0.002)
atexit.register(report)
