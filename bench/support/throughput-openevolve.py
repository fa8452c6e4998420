"""OpenEvolve's side of bench/throughput.ts."""

import asyncio
import json
import sys
from pathlib import Path

from openevolve import OpenEvolve
from openevolve.config import Config

INITIAL = "# EVOLVE-BLOCK-START\ndef value():\n    return 0\n# EVOLVE-BLOCK-END\n"

# Its database forgets programs past the population's size, so the evaluator notes each score for the count.
EVALUATOR = """import os, runpy

def evaluate(path):
    score = runpy.run_path(path)["value"]() / 2**31
    with open(os.path.join(os.path.dirname(__file__), "scores.txt"), "a") as scores:
        scores.write(f"{score}\\n")
    return {"combined_score": score}
"""


def main(url: str, dir: str, candidates: int, workers: int, population: int) -> None:
    folder = Path(dir)
    (folder / "initial.py").write_text(INITIAL)
    (folder / "evaluator.py").write_text(EVALUATOR)
    config = Config.from_dict(
        {
            "max_iterations": candidates,
            # What costs time and can be turned off is: checkpoints, logging, stored prompts, artifacts, the cascade.
            "checkpoint_interval": 10 * candidates,
            "log_level": "ERROR",
            "llm": {"api_base": url, "api_key": "none", "models": [{"name": "mock", "weight": 1}]},
            "prompt": {"system_message": "Return a large number."},
            "database": {"log_prompts": False, "population_size": population},
            "evaluator": {"parallel_evaluations": workers, "cascade_evaluation": False, "enable_artifacts": False},
        }
    )
    search = OpenEvolve(str(folder / "initial.py"), str(folder / "evaluator.py"), config, str(folder / "out"))
    asyncio.run(search.run(iterations=candidates))

    scores = {float(line) for line in (folder / "scores.txt").read_text().split()} - {0.0}
    print(json.dumps({"distinct": len(scores), "isolation": "none"}), flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    main(**json.loads(sys.argv[1]))
