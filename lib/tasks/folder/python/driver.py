"""Runs a task folder's evaluator, or its program, inside a sandbox. Requests and replies are lines of JSON."""

from __future__ import annotations

import importlib.util
import json
import numbers
import os
import runpy
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from _evosage.home import Home

# Larger files are linked into the private copy, and so stay read-only.
LARGEST_COPY = 256 * 1024
LONGEST_TEXT = 20_000
LONGEST_LIST = 1000
LARGEST_RESULT = 8 * 2**20


def settle(folder: str, evaluator: str, name: str, code: str) -> Home:
    """Makes the private copy and enters it. Where /tmp is private, a path in it means the same in both sandboxes."""
    home = Home(os.path.join(tempfile.gettempdir(), "evosage-evaluation"), folder, name)
    shutil.copytree(folder, home.task, symlinks=True, copy_function=copy_or_link)
    home.notes.mkdir()
    home.program.parent.mkdir()
    home.program.write_text(code, encoding="utf-8")
    os.chdir((home.task / evaluator).parent)
    sys.path[0] = os.getcwd()
    return home


class Evaluator:
    """An evaluator, and the one program that it scores."""

    def __init__(self, home: Home, evaluator: str) -> None:
        self.path, self.program = home.task / evaluator, home.program
        sys.argv = [str(self.path)]

    def load(self) -> list[str]:
        """Imports an OpenEvolve evaluator, and lists its functions."""
        spec = importlib.util.spec_from_file_location(self.path.stem, self.path)
        # Under its own name, so that multiprocessing can find its functions.
        self.module = sys.modules[self.path.stem] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(self.module)
        return [name for name, value in vars(self.module).items() if name.startswith("evaluate") and callable(value)]

    def call(self, function: str) -> dict[str, Any]:
        result = getattr(self.module, function)(str(self.program))
        metrics, artifacts = getattr(result, "metrics", result), getattr(result, "artifacts", None) or {}
        if not isinstance(metrics, dict):
            raise TypeError(f"{function} returned {result!r:.80}, not a dict or an EvaluationResult")
        return {"metrics": plain(metrics), "artifacts": plain(dict(artifacts))}

    def script(self, *arguments: str) -> dict[str, Any]:
        """Runs a ShinkaEvolve evaluator, and reads the files that it writes."""
        results = self.program.parent / "results"
        results.mkdir()
        sys.argv += ["--program_path", str(self.program), "--results_dir", str(results), *arguments]
        try:
            runpy.run_path(str(self.path), run_name="__main__")
        except (Exception, SystemExit) as error:
            # Its verdict counts, however it ends afterwards.
            if not (results / "correct.json").exists() and getattr(error, "code", 1) not in (0, None):
                raise
        return {name: read_json(results / f"{name}.json") for name in ("metrics", "correct")}


def copy_or_link(source: str, target: str) -> None:
    if os.path.getsize(source) > LARGEST_COPY and not source.endswith(".py"):
        os.symlink(source, target)
    else:
        shutil.copy(source, target)


def read_json(path: Path) -> Any:
    if not path.exists():
        return None
    if path.stat().st_size > LARGEST_RESULT:
        raise ValueError(f"{path.name} is over the limit of {LARGEST_RESULT >> 20} MB")
    try:
        return plain(json.loads(path.read_bytes()))
    except ValueError as error:
        raise ValueError(f"{path.name} is not JSON: {error}") from None


def plain(value: Any, depth: int = 0) -> Any:
    """A value as JSON can hold it, cut to a modest size."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, numbers.Real):
        return float(value)
    if isinstance(value, dict) and depth < 6:
        return {str(key): plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, (list, tuple)) and depth < 6:
        return [plain(item, depth + 1) for item in value[:LONGEST_LIST]]
    if isinstance(value, bytes):
        try:
            value = value.decode()
        except UnicodeDecodeError:
            value = f"({len(value)} bytes)"
    return str(value)[:LONGEST_TEXT]


def main() -> None:
    requests, replies = os.fdopen(os.dup(0), encoding="utf-8"), os.fdopen(os.dup(1), "w")
    # What an evaluator prints may hold its private metrics, so it goes nowhere.
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)

    setup = json.loads(requests.readline())
    role, pipes = setup.pop("role"), setup.pop("pipes", None)
    home = settle(**setup)
    if role == "program":
        from _evosage.twin import Twin

        os.dup2(nowhere, 2)
        Twin(home, pipes).listen(requests, replies)
    if role == "evaluator":
        from _evosage.guard import install_everywhere

        if pipes:
            # Held open, so that the program's side does not see its end between two knocks.
            os.mkfifo(f"{pipes}/door")
            os.open(f"{pipes}/door", os.O_RDWR)
        install_everywhere(str(home.root), setup["folder"], setup["name"], pipes)
    evaluator = Evaluator(home, setup["evaluator"])
    print("{}", file=replies, flush=True)
    for line in requests:
        method, *arguments = json.loads(line)
        home.note("raised")
        try:
            reply = {"value": getattr(evaluator, method)(*arguments)}
        except BaseException as error:
            reply = {"error": home.describe(error)}
        reply["notes"] = {note.name: note.read_text(encoding="utf-8") for note in home.notes.iterdir()}
        # The private folder may have a random name, which would make two equal failures differ.
        print(json.dumps(reply).replace(f"{home.root}/", ""), file=replies, flush=True)


if __name__ == "__main__":
    main()
