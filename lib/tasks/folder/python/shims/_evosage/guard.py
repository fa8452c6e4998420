"""Runs in each of the evaluator's Python processes, and gives it a stand-in wherever it would run the program.

The program's file holds its true text, for an evaluator that reads it. Imports, runpy and exec all end in `exec`, where
the program is known by its code. A way to run it that cannot be taken over is refused before it runs.
"""

import __future__
import builtins
import os
import re
import sys
import warnings
from functools import cached_property
from types import CodeType, FrameType
from typing import Any, Dict, List, NoReturn, Optional, Set

from .home import Home

STARTS = ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn")
# With these options, or with an emptied environment, Python would start without this guard.
UNGUARDED = re.compile(r"python[\d.]*['\"]?(\s+-\w+)*?\s+-[bBdOqsuv]*[ISE]|\benv\s+-i|\bPYTHONPATH=")
# They read a program's file to run it or to quote it in a traceback, and hand its text to no evaluator.
LOADERS = re.compile(r"(importlib\._bootstrap|_frozen_importlib).*|runpy|pkgutil|zipimport|tokenize|_evosage\..*")

installed: List["Guard"] = []
real_exec = builtins.exec


def shape(code: CodeType) -> Any:
    """What a piece of code does, whatever its file is called."""
    constants = tuple(shape(each) if isinstance(each, CodeType) else repr(each) for each in code.co_consts)
    return code.co_code, code.co_names, constants


class Guard:
    def __init__(self, home: Home, pipes: Optional[str]) -> None:
        self.home, self.pipes = home, pipes
        self.source = home.program.read_bytes()
        self.text = self.source.decode()
        self.seeds: Dict[str, Any] = {}
        self.peer: Any = None

    def stand_in(self) -> Any:
        from .stand_in import StandIn

        self.peer = self.peer or StandIn(self.home, self.pipes, self.seeds)
        return self.peer

    @cached_property
    def shapes(self) -> Set[Any]:
        """The program, in each way that it may have been compiled."""
        found = set()
        for source in (self.source, self.text, self.text.strip()):
            for flags in (0, __future__.annotations.compiler_flag):
                try:
                    with warnings.catch_warnings():
                        warnings.simplefilter("ignore")
                        found.add(shape(compile(source, "", "exec", flags, True)))
                except (SyntaxError, ValueError):
                    pass
        return found

    def is_program(self, code: Any) -> bool:
        if not self.pipes:
            return False
        if isinstance(code, CodeType):
            return not self.home.is_original(code.co_filename) and shape(code) in self.shapes
        return isinstance(code, (str, bytes)) and code.strip() == (self.text if isinstance(code, str) else self.source).strip()

    def exec(self, code: Any, globals: Any = None, locals: Any = None, **named: Any) -> None:
        caller = sys._getframe(1)
        if globals is None:
            globals, locals = caller.f_globals, caller.f_locals if locals is None else locals
        if self.is_program(code):
            return self.stand_in().load(globals, globals if locals is None else locals, globals is caller.f_globals)
        if isinstance(code, (str, bytes)):
            flags = caller.f_code.co_flags & __future__.annotations.compiler_flag
            code = compile(code, "<string>", "exec", flags, True)
        real_exec(code, globals, locals, **named)
        if globals.get("__name__") in ("random", "numpy.random"):
            self.watch_seed(globals)

    def watch_seed(self, module: Dict[str, Any]) -> None:
        """An evaluator that sets a seed means it for the program too."""
        original = module["seed"]

        def seed(*args: Any, **named: Any) -> None:
            original(*args, **named)
            self.seeds[module["__name__"]] = args, named

        module["seed"] = seed

    def audit(self, event: str, args: Any) -> None:
        if event == "exec":
            self.before_running(args[0], sys._getframe().f_back)
        elif event == "open" and isinstance(args[0], (str, os.PathLike)):
            if os.path.basename(args[0]) == self.home.program.name and os.path.abspath(args[0]) == str(self.home.program):
                caller = sys._getframe().f_back
                if caller and not LOADERS.fullmatch(caller.f_globals.get("__name__", "")):
                    self.home.note("read")
        elif event in STARTS:
            self.before_starting(event, args)

    def before_running(self, code: Any, caller: Optional[FrameType]) -> None:
        if not isinstance(code, CodeType) or self.home.is_original(code.co_filename):
            return
        if self.is_program(code):
            if caller:
                self.refuse("runs the program with eval")
            self.run_as_command()
        if code.co_filename == str(self.home.program):
            self.refuse("changes the program before it runs it")
        if caller and caller.f_globals is globals():
            caller = caller.f_back
        # Libraries make code of their own, as for a dataclass.
        by_library = caller and not caller.f_code.co_filename.startswith(str(self.home.root))
        if by_library and self.home.is_original(caller.f_code.co_filename) and not os.path.isfile(code.co_filename):
            return
        if (self.home.notes / "read").exists() and not (caller is None and self.only_loads(code)):
            self.refuse("reads the program's text, and then runs code that may be made from it")

    def only_loads(self, code: CodeType) -> bool:
        """Whether a script that the evaluator wrote is told where the program is, and has none of its functions."""
        functions = [each.co_name for each in code.co_consts if isinstance(each, CodeType) and each.co_name != "main"]
        is_told = str(self.home.program.parent) in repr([shape(code), sys.argv])
        return is_told and not any(re.search(rf"\b(def|class)\s+{name}\b", self.text) for name in functions)

    def run_as_command(self) -> NoReturn:
        from .peer import flush

        status: Any = 0
        try:
            self.stand_in().load({"__name__": "__main__"}, {}, False)
        except SystemExit as end:
            status = end.code
        except Exception as error:
            status = self.home.describe(error)
        if not isinstance(status, int):
            print(status, file=sys.stderr)
        flush()
        os._exit(status if isinstance(status, int) else 1)

    def before_starting(self, event: str, args: Any) -> None:
        words = args[{"os.system": 0, "os.spawn": 2}.get(event, 1)]
        command = " ".join(map(os.fsdecode, words if isinstance(words, (list, tuple)) else [words]))
        name = os.path.basename((command.split() or [""])[0])
        if not self.pipes:
            self.refuse(f"starts {name}, which may run the program")
        if UNGUARDED.search(command):
            self.refuse("starts Python without the environment that keeps the program apart")
        self.home.note("started", name)
        environment = os.environ if event == "os.system" or args[-1] is None else args[-1]
        first, rest = str(self.home.root / "guard"), environment.get("PYTHONPATH", "")
        if not rest.startswith(first):
            environment["PYTHONPATH"] = os.pathsep.join(filter(None, [first, rest]))

    def refuse(self, reason: str) -> NoReturn:
        self.home.note("refused", reason)
        raise RuntimeError(f"the evaluator {reason}")


def install(root: str, folder: str, name: str, pipes: Optional[str]) -> None:
    guard = Guard(Home(root, folder, name), pipes)
    installed.append(guard)
    for module in {"random", "numpy.random"} & set(sys.modules):
        guard.watch_seed(vars(sys.modules[module]))
    builtins.exec = guard.exec
    sys.addaudithook(guard.audit)


def install_everywhere(*settings: Any) -> None:
    """Here, and in each Python that is started from here, ahead of its own sitecustomize."""
    folder = os.path.join(settings[0], "guard")
    os.mkdir(folder)
    with open(os.path.join(folder, "sitecustomize.py"), "w", encoding="utf-8") as file:
        file.write(SITECUSTOMIZE.format(shims=os.path.dirname(os.path.dirname(__file__)), settings=settings))
    os.environ["PYTHONPATH"] = os.pathsep.join([folder, os.environ["PYTHONPATH"]])
    install(*settings)


SITECUSTOMIZE = """import importlib.machinery, os, sys
sys.path[:] = [path for path in sys.path if path != os.path.dirname(__file__)] + [{shims!r}]
usual = importlib.machinery.PathFinder.find_spec("sitecustomize")
if usual:
    exec(usual.loader.get_code("sitecustomize"), dict(__name__="sitecustomize", __file__=usual.origin))
import _evosage.guard
_evosage.guard.install(*{settings!r})
"""
