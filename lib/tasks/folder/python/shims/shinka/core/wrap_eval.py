from __future__ import annotations

import importlib.util
import json
import math
import statistics
import sys
import time
import traceback
from pathlib import Path
from typing import Any, Callable


def run_shinka_eval(
    program_path: str,
    results_dir: str,
    experiment_fn_name: str,
    num_runs: int,
    get_experiment_kwargs: Callable[[int], dict[str, Any]] | None = None,
    aggregate_metrics_fn: Callable[[list[Any]], dict[str, Any]] | None = None,
    validate_fn: Callable[[Any], tuple[bool, str | None]] | None = None,
    plotting_fn: Any = None,
    default_metrics_on_error: dict[str, Any] | None = None,
    **schedule: Any,
) -> tuple[dict[str, Any], bool, str | None]:
    """Calls a function of the program `num_runs` times and writes metrics.json and correct.json.

    Every run is made, one after another, and nothing is drawn: `plotting_fn` and the arguments for early stopping
    and workers are accepted and not used.
    """
    try:
        experiment = getattr(load_program(program_path), experiment_fn_name)
        results, seconds, complaints = [], [], []
        for run in range(num_runs):
            arguments = get_experiment_kwargs(run) if get_experiment_kwargs else {"seed": run + 1}
            began = time.perf_counter()
            results.append(experiment(**arguments))
            seconds.append(time.perf_counter() - began)
            valid, complaint = validate_fn(results[-1]) if validate_fn else (True, None)
            if not valid:
                complaints.append(complaint or "no reason was given")

        metrics = aggregate_metrics_fn(results) if aggregate_metrics_fn else {"num_successful_runs": num_runs}
        metrics["execution_time_mean"] = statistics.mean(seconds or [0.0])
        metrics["execution_time_std"] = statistics.pstdev(seconds or [0.0])
        if validate_fn:
            metrics["num_valid_runs"] = num_runs - len(complaints)
            metrics["num_invalid_runs"] = len(complaints)
            metrics["all_validation_errors"] = list(dict.fromkeys(complaints))
        error = f"Validation failed: {complaints[0]}" if complaints else None
        if error is None and not math.isfinite(metrics.get("combined_score", 0)):
            error = f"combined_score is {metrics['combined_score']}"
    except Exception as cause:
        metrics = {"combined_score": 0.0, **(default_metrics_on_error or {})}
        frames = traceback.format_tb(cause.__traceback__.tb_next, limit=-3)
        error = "".join([f"{type(cause).__name__}: {cause}\n", *frames])

    # The results folder ends with the evaluation, so there is no use in keeping this there.
    metrics.pop("extra_data", None)
    save_json_results(results_dir, metrics, error is None, error)
    return metrics, error is None, error


def load_program(program_path: str) -> Any:
    spec = importlib.util.spec_from_file_location("program", program_path)
    module = sys.modules["program"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def save_json_results(
    results_dir: str, metrics: dict[str, Any], correct: bool, error: str | None = None, verbose: bool = False
) -> None:
    folder = Path(results_dir)
    folder.mkdir(parents=True, exist_ok=True)
    for name, value in {"metrics.json": metrics, "correct.json": {"correct": correct, "error": error}}.items():
        (folder / name).write_text(json.dumps(value, default=_plain))


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)
