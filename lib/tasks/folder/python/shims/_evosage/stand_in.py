"""The evaluator's side: what it gets when it loads the program. Nothing that arrives here is trusted."""

from __future__ import annotations

import builtins
import io
import os
import pickle
import sys
import threading
import types
from typing import Any, NoReturn

from .channel import Channel, make_pipes, open_pipe
from .home import Home
from .peer import OPERATIONS, Peer, Remote
from .values import Writer

# Through these a program could reach all of the evaluator.
INNER = (types.FrameType, types.TracebackType, types.CodeType)
MISSING = object()


def public(target: Any, name: str) -> Any:
    # numpy's generators show their memory under the last two names.
    if (name.startswith("_") and name not in ("__name__", "__qualname__")) or name in ("ctypes", "cffi"):
        raise AttributeError(f"{name} is private to the evaluator")
    return getattr(target, name)


def read_only(*_: Any) -> NoReturn:
    raise AttributeError("a program cannot assign to an object of the evaluator")


class StandIn(Peer):
    passed_on = Exception
    operations = {**OPERATIONS, "getattr": public, "setattr": read_only, "setitem": read_only}

    def __init__(self, home: Home, pipes: str, seeds: dict[str, Any]) -> None:
        super().__init__()
        self.home, self.pipes, self.seeds = home, pipes, seeds
        self.door: Any = None
        self.has_raised = False
        self.lock = threading.Lock()
        # The program as it was last loaded: over there, here, and here when the two last agreed.
        self.module, self.names, self.agreed = None, {}, {}
        os.register_at_fork(before=self.before_fork, after_in_child=self.after_fork)

    def connect(self) -> Channel:
        with self.lock:
            try:
                if self.door:
                    name = make_pipes(self.pipes, "down", "up")
                    self.door.write(f"{name}\n".encode())
                else:
                    name = make_pipes(self.pipes, "door", "down", "up")
                    with open_pipe(f"{self.pipes}/door", "wb") as door:
                        door.write(f"{name}\n".encode())
                    self.door = open_pipe(f"{self.pipes}/{name}.door", "wb")
            except BrokenPipeError:
                raise self.lost() from None
            return self.join(name)

    def join(self, name: str) -> Channel:
        channel = self.thread.channel = Channel(f"{self.pipes}/{name}", True)
        self.channels.append(channel)
        for end in ("down", "up"):
            os.unlink(f"{self.pipes}/{name}.{end}")
        return channel

    def before_fork(self) -> None:
        """The child gets a copy of the program as it is, as it would if the program were here."""
        self.thread.fork = None
        if self.door:
            name = make_pipes(self.pipes, "door", "down", "up")
            self.ask("fork", name)
            self.thread.fork = name

    def after_fork(self) -> None:
        name, self.lock = self.thread.fork, threading.Lock()
        self.forget_channels()
        if name:
            self.door.close()
            self.door = open_pipe(f"{self.pipes}/{name}.door", "wb")
            self.join(name)

    def ask(self, operation: str, *args: Any) -> Any:
        """First passes on the seeds that the evaluator has set, and what it has assigned to the module."""
        while self.seeds:
            module, (given, named) = self.seeds.popitem()
            super().ask("seed", module, given, named)
        changed = {key: value for key, value in self.names.copy().items() if self.agreed.get(key, MISSING) is not value}
        if changed:
            self.agreed.update(changed)
            super().ask("update", self.module, {key: value for key, value in changed.items() if key[:2] != "__"})
        return super().ask(operation, *args)

    def load(self, scope: dict[str, Any], target: dict[str, Any], is_evaluators: bool) -> None:
        """Does what `exec(program, scope, target)` would. The evaluator's own variables are neither shown nor replaced."""
        self.home.note("loaded")
        name = scope.get("__name__", "program")
        given = {key: value for key, value in scope.items() if key[:2] != "__"}
        if is_evaluators:
            given = {key: value for key, value in given.items() if isinstance(value, types.ModuleType)}
        place = dict(home=str(self.home.root), path=sys.path, argv=sys.argv, cwd=os.getcwd(), numpy="numpy" in sys.modules)
        # A module can fetch a variable when it is read, which keeps it current and leaves large tables where they are.
        is_module = scope.get("__spec__") is not None and not is_evaluators
        module = None
        if name == "__main__" and not is_evaluators:
            status, output, errors, names = self.ask("script", given, place, sys.stdin.read().encode())
            sys.stdout.write(output.decode(errors="replace"))
            sys.stderr.write(errors.decode(errors="replace"))
            if status is not None:
                raise SystemExit(status)
        else:
            module, names = self.ask("load", "program" if is_evaluators else name, given, place, not is_module)
        for key, value in dict(names).items():
            if key[:2] != "__" and not (is_evaluators and (key in scope or key in target or hasattr(builtins, key))):
                target[key] = value
        if is_module:
            target["__getattr__"] = lambda key: Remote.__getattr__(module, key)
        if module is not None and not is_evaluators:
            self.module, self.names, self.agreed = module, target, dict(target)

    def admit(self, target: Any) -> None:
        """Data has methods too, such as an array's `tofile`, which would run in this sandbox."""
        if type(target) is not list or target[0] != "yours":
            raise TypeError("a program can use only the objects that the evaluator has given it")

    def signature(self, target: Remote) -> Any:
        from inspect import Parameter, Signature

        found = self.ask("parameters", target)
        return Signature([Parameter(name, kind, default=(*rest, Parameter.empty)[0]) for name, kind, rest in found])

    def reduce(self, target: Remote) -> Any:
        """A function or class of the program goes to a pool's process by its name, as any other does."""
        for key, value in self.names.items():
            if value is target:
                return by_name, (key,)
        return super().reduce(target)

    def is_task(self, kind: type) -> bool:
        return self.home.holds(kind)

    def write_other(self, value: Any, writer: Writer) -> Any:
        """A library's values are copied. The evaluator's own, and those with a state that calls advance, stay here."""
        if isinstance(value, INNER):
            raise TypeError(f"a {type(value).__name__} of the evaluator is not passed to a program")
        if isinstance(value, types.ModuleType):
            return ["trusted", value.__name__]
        is_method = not isinstance(getattr(value, "__self__", sys), types.ModuleType)
        if is_method or hasattr(type(value), "__next__") or "random" in type(value).__module__.split("."):
            return self.refer(value)
        copy = io.BytesIO()
        try:
            Copier(copy, self.home).dump(value)
        except Exception:
            return self.refer(value)
        return ["trusted", None, writer.raw(copy.getvalue())]

    def read_trusted(self, *_: Any) -> NoReturn:
        raise ValueError("the program sent what is not data")

    def describe(self, error: BaseException) -> str:
        return ""

    def lost(self) -> Exception:
        self.home.note("ended")
        return RuntimeError("the program's process ended before it answered")

    def answered(self, operation: str, trace: str | None) -> None:
        if operation in ("load", "script", "call") and (trace or self.has_raised):
            self.has_raised = bool(trace)
            self.home.note("raised", trace or "")


class Copier(pickle.Pickler):
    """Pickles only what the program's side can make again from libraries."""

    def __init__(self, file: Any, home: Home) -> None:
        super().__init__(file)
        self.home = home

    def reducer_override(self, value: Any) -> Any:
        is_named = isinstance(value, (type, types.FunctionType))
        if isinstance(value, Remote) or self.home.holds(value if is_named else type(value)):
            raise TypeError
        return NotImplemented


def by_name(key: str) -> Any:
    from .guard import installed

    stand_in = installed[0].stand_in()
    if stand_in.module is None:
        names: dict[str, Any] = {}
        stand_in.load(names, names, False)
    return stand_in.names[key]
