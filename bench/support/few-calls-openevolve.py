"""OpenEvolve's side of bench/few-calls.ts: an example's own config, with another model and one evaluation at a time."""

import asyncio
import json
import sys
from pathlib import Path

import yaml
from openevolve import OpenEvolve
from openevolve.config import Config


def main(folder: str, config: str, url: str, model: str, calls: int, dir: str) -> None:
    example = Path(folder)
    settings = yaml.safe_load((example / config).read_text())
    settings["llm"] = {"api_base": url, "api_key": "none", "models": [{"name": model}], "timeout": 3600, "retries": 0}
    settings["evaluator"]["parallel_evaluations"] = 1
    settings["log_level"] = "WARNING"
    program, evaluator = str(example / "initial_program.py"), str(example / "evaluator.py")
    search = OpenEvolve(program, evaluator, Config.from_dict(settings), dir)
    best = asyncio.run(search.run(iterations=calls))
    for each in sorted(search.database.programs.values(), key=lambda each: each.iteration_found):
        print(each.iteration_found, json.dumps(each.metrics), file=sys.stderr)
    (Path(dir) / "best.py").write_text(best.code)


if __name__ == "__main__":
    main(**json.loads(sys.argv[1]))
