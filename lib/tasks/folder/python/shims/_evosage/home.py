"""One sandbox's private copy of the task's folder, and the program's file beside it."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import Any


class Home:
    def __init__(self, root: str, folder: str, name: str) -> None:
        self.root, self.folder = Path(root), Path(folder)
        self.task, self.notes = self.root / "task", self.root / "notes"
        self.program = self.root / "candidate" / name

    def note(self, name: str, text: str = "") -> None:
        """Leaves word for the driver, from any of the evaluator's processes."""
        (self.notes / name).write_text(text[:10_000], encoding="utf-8", errors="replace")

    def holds(self, defined: Any) -> bool:
        """Whether a class or function is the task's, and not a library's."""
        module = sys.modules.get(defined.__module__)
        file = getattr(module, "__dict__", {}).get("__file__") or ""
        return module is None or defined.__module__ in ("__main__", "__mp_main__") or file.startswith(str(self.root))

    def is_original(self, file: str) -> bool:
        """Whether a file is as the user gave it: part of a library, or an unchanged one of the folder."""
        if file.startswith("<frozen"):
            return True
        path = Path(os.path.abspath(file))
        if not os.path.isfile(path):
            return False
        if self.task in path.parents:
            first = self.folder / path.relative_to(self.task)
            return first.is_file() and first.read_bytes() == path.read_bytes()
        libraries = (sys.prefix, sys.base_prefix, str(Path(__file__).parents[2]))
        return file.startswith(libraries) or not os.access(path.parent, os.W_OK)

    def describe(self, error: BaseException) -> str:
        import traceback

        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if frame.filename.startswith(str(self.root))][-4:]
        message, *rest = sorted(traceback.format_exception_only(type(error), error), key=lambda line: line[:1] == " ")
        return "".join([message, *traceback.format_list(own), *rest]).strip().replace(f"{self.root}/", "")
