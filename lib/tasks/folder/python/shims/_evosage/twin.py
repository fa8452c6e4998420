"""The program's side. Each process of the evaluator that loads the program has a twin here, and each thread too."""

from __future__ import annotations

import importlib
import operator
import os
import pickle
import signal
import sys
import tempfile
import threading
import types
from typing import Any, NoReturn

from .channel import Channel, Closed, open_pipe
from .home import Home
from .peer import OPERATIONS, Peer, Remote, flush
from .values import Reader, Writer


class Twin(Peer):
    passed_on = BaseException

    def __init__(self, home: Home, pipes: str) -> None:
        super().__init__()
        self.home, self.pipes = home, pipes
        self.operations = {
            **OPERATIONS,
            "setattr": setattr,
            "setitem": operator.setitem,
            "enter": lambda target: target.__enter__(),
            "exit": lambda target: target.__exit__(None, None, None),
            "instancecheck": lambda kind, value: isinstance(value, kind),
            "update": lambda module, names: vars(module).update(names),
            "seed": lambda module, args, named: importlib.import_module(module).seed(*args, **named),
            **{method.__name__: method for method in (self.load, self.script, self.fork, self.parameters)},
        }
        os.register_at_fork(after_in_child=self.forget_channels)

    def listen(self, requests: Any, replies: Any) -> NoReturn:
        """Forks for each process of the evaluator that knocks."""
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        print("{}", file=replies, flush=True)
        requests.readline()  # Until both sandboxes are ready, there is no door.
        replies.close()
        for line in open(f"{self.pipes}/door", "rb"):
            self.fork(line.decode().strip())
        os._exit(0)

    def fork(self, name: str) -> None:
        if os.fork():
            return
        try:
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            door = open_pipe(f"{self.pipes}/{name}.door", "rb")
            waiting = threading.Thread(target=self.follow, args=(door,), daemon=True)
            waiting.start()
            self.attend(name)
            waiting.join()
        finally:
            os._exit(1)

    def follow(self, door: Any) -> NoReturn:
        """Starts a thread for each further one of the evaluator's process, and ends when that does."""
        for line in door:
            threading.Thread(target=self.attend, args=(line.decode().strip(),), daemon=True).start()
        os._exit(0)

    def attend(self, name: str) -> None:
        channel = self.thread.channel = Channel(f"{self.pipes}/{name}", False)
        self.channels.append(channel)
        try:
            self.serve(channel)
        except (Closed, ValueError):
            pass  # The evaluator has stopped waiting.
        finally:
            channel.close()

    def connect(self) -> NoReturn:
        raise RuntimeError("the evaluator's objects can be used only in the thread that it called")

    def load(self, name: str, given: dict[str, Any], place: dict[str, Any], whole: bool) -> tuple[Any, dict[str, Any]]:
        """Runs the program as a module. Returns it, with its functions and classes, or with all that it defines."""
        here = lambda path: path.replace(place["home"], str(self.home.root))
        sys.path[:] = dict.fromkeys([*map(here, place["path"]), *sys.path])
        sys.argv = [here(word) for word in place["argv"]]
        if os.path.isdir(here(place["cwd"])):
            os.chdir(here(place["cwd"]))
        if place["numpy"]:
            importlib.import_module("numpy")  # Not within the first call, which may be timed.
        module = sys.modules[name] = types.ModuleType(name)
        vars(module).update(given, __file__=str(self.home.program))
        exec(compile(self.home.program.read_bytes(), module.__file__, "exec", dont_inherit=True), vars(module))
        own = {key: value for key, value in vars(module).items() if key not in given or given[key] is not value}
        return module, {key: value for key, value in own.items() if key[:2] != "__" and (whole or callable(value))}

    def script(self, given: dict[str, Any], place: dict[str, Any], text: bytes) -> tuple[Any, ...]:
        """Runs the program as a command. Returns its exit status, its output and errors, and what it defines."""
        files = [tempfile.TemporaryFile(buffering=0) for _ in range(3)]
        files[0].write(text)
        files[0].seek(0)
        for descriptor, file in enumerate(files):
            os.dup2(file.fileno(), descriptor)
        sys.stdin = open(0, closefd=False)
        status, names = None, {}
        try:
            names = self.load("__main__", given, place, True)[1]
        except SystemExit as end:
            status = end.code or 0
        flush()
        return (status, *(os.pread(file.fileno(), file.tell(), 0) for file in files[1:]), names)

    def parameters(self, target: Any) -> list[tuple[str, int, tuple[Any, ...]]]:
        import inspect

        found = inspect.signature(target).parameters.values()
        return [(each.name, int(each.kind), () if each.default is each.empty else (each.default,)) for each in found]

    def write_other(self, value: Any, writer: Writer) -> Any:
        kind = type(value)
        if isinstance(value, Remote):
            return self.refer(value)
        if hasattr(kind, "__array__") and not hasattr(kind, "columns"):
            array = importlib.import_module("numpy").asarray(value)
            if array.dtype.kind != "V":
                return writer.write(array)
        if hasattr(kind, "__dataclass_fields__") and self.home.holds(kind):
            fields = writer.write({name: getattr(value, name, None) for name in kind.__dataclass_fields__})
            return ["dataclass", kind.__module__, kind.__name__, fields, self.refer(value)]
        return self.refer(value)

    def read_trusted(self, reader: Reader, module: str | None, place: int = 0) -> Any:
        return importlib.import_module(module) if module else pickle.loads(reader.buffers[place])

    def describe(self, error: BaseException) -> str:
        return self.home.describe(error)

    def lost(self) -> NoReturn:
        os._exit(0)
