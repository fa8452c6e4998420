"""Calls between two processes, in both directions. Data is copied, and other objects stay where they are."""

from __future__ import annotations

import itertools
import operator
import sys
import threading
import weakref
from typing import Any

from .channel import Channel, Closed
from .values import Reader, Writer, contents, refill

# No arithmetic and no comparison: an object that answered those would decide its own score.
OPERATIONS = {
    "call": lambda target, args, named: target(*args, **named),
    "getitem": operator.getitem,
    **{function.__name__: function for function in (getattr, len, iter, next, str, repr, bool)},
}


class Remote:
    """An object of the other process."""

    __slots__ = ("__peer", "__number", "__weakref__")
    # Otherwise numpy.sum would ask the object for its sum.
    __array_ufunc__ = None

    def __array_function__(self, *_: Any) -> Any:
        return NotImplemented

    def __init__(self, peer: Peer, number: int) -> None:
        object.__setattr__(self, "_Remote__peer", peer)
        object.__setattr__(self, "_Remote__number", number)

    def __del__(self) -> None:
        self.__peer.released.append(self.__number)

    def __getattr__(self, name: str) -> Any:
        if name == "__signature__":
            return self.__peer.signature(self)
        # Such as __array_interface__, which numpy would take for an address in this process.
        if name.startswith("__") and name not in ("__name__", "__qualname__"):
            raise AttributeError(name)
        return self.__peer.ask("getattr", self, name)

    def __exit__(self, *_: Any) -> None:
        self.__peer.ask("exit", self)

    def __reduce__(self) -> Any:
        return self.__peer.reduce(self)


class Callable(Remote):
    __slots__ = ()

    def __call__(self, /, *args: Any, **named: Any) -> Any:
        return self._Remote__peer.ask("call", self, args, named)


def forward(operation: str) -> Any:
    return lambda self, *args: self._Remote__peer.ask(operation, self, *args)


for each in "getitem setitem setattr len iter next str repr bool enter instancecheck".split():
    setattr(Remote, f"__{each}__", forward(each))


def state_of(value: Any) -> Any:
    """Enough of a container to tell later whether it was changed in place."""
    if hasattr(value, "dtype"):
        return value.tobytes("A")
    return bytes(value) if isinstance(value, bytearray) else contents(value)


def has_changed(value: Any, before: Any) -> bool:
    now = state_of(value)
    return now != before if isinstance(now, bytes) else len(now) != len(before) or any(map(operator.is_not, now, before))


class Peer:
    """One end. A subclass gives `operations`, `passed_on`, `connect`, `lost`, `write_other` and `describe`."""

    operations: dict[str, Any]

    def __init__(self) -> None:
        self.exported: dict[int, Any] = {}
        # The exception classes that were sent, so that one that comes back is itself again.
        self.errors: dict[tuple[str, str], type] = {}
        self.numbers = itertools.count()
        self.remotes: Any = weakref.WeakValueDictionary()
        self.released: list[int] = []
        self.channels: list[Channel] = []
        self.thread = threading.local()

    def refer(self, value: Any) -> list[Any]:
        if isinstance(value, Remote):
            return ["yours", value._Remote__number]
        number = next(self.numbers)
        self.exported[number] = value
        return ["reference", number, id(value), callable(value)]

    def remote(self, number: int, identity: int, is_callable: bool) -> Remote:
        return self.remotes.setdefault(identity, (Callable if is_callable else Remote)(self, number))

    def signature(self, target: Remote) -> Any:
        raise AttributeError("__signature__")

    def reduce(self, target: Remote) -> Any:
        raise TypeError("an object of another process cannot be pickled")

    def admit(self, target: Any) -> None:
        """Raises unless a request may act on this value, which is still as it was written."""

    def answered(self, operation: str, trace: str | None) -> None:
        """Told of each reply, with the traceback if it was an exception."""

    def forget_channels(self) -> None:
        """For a forked process, which must not keep its parent's pipes open."""
        while self.channels:
            self.channels.pop().close()
        self.thread = threading.local()

    def send(self, channel: Channel, writer: Writer, *message: Any) -> None:
        released, self.released = self.released, []
        channel.send([released, *message], writer.buffers)

    def ask(self, operation: str, *args: Any) -> Any:
        """Has the other process do something, and serves its requests meanwhile."""
        writer = Writer(self, [])
        request = writer.each(args)
        channel = getattr(self.thread, "channel", None) or self.connect()
        try:
            self.send(channel, writer, operation, request)
            released, (changes, failure, result), buffers = self.serve(channel)
            reader = Reader(self, writer.shared, buffers)
            sent = len(writer.shared)
            changes, failure, result = reader.each([changes, failure, result])
            for place, items in changes:
                refill(writer.shared[range(sent)[place]], items)
            self.release(released)
            if failure:
                kind, arguments, trace = failure
                error = kind.__new__(kind) if isinstance(kind, type) and issubclass(kind, Exception) else Exception()
                error.args = arguments
        except BaseException as cause:
            # An alarm, for one. The answer that is still to come must not be taken for that of the next request.
            self.thread.channel = None
            channel.close()
            raise self.lost() if isinstance(cause, Closed) else cause from None
        self.answered(operation, str(trace) if failure else None)
        if failure:
            raise error
        return result

    def serve(self, channel: Channel) -> Any:
        """Answers requests until a reply comes."""
        while True:
            (released, operation, body), buffers = channel.receive()
            if operation == "reply":
                return released, body, buffers
            shared: list[Any] = []
            args = Reader(self, shared, buffers).each(body)
            self.release(released)
            before = [state_of(value) for value in shared]
            failure = result = None
            try:
                self.admit(body[0])
                result = self.operations[operation](*args)
            except self.passed_on as error:
                failure = self.failure(error)
            changes = tuple(
                (place, value.copy() if hasattr(value, "dtype") else contents(value))
                for place, value in enumerate(shared)
                if has_changed(value, before[place])
            )
            try:
                writer = Writer(self, list(shared))
                reply = writer.each([changes, failure, result])
            except Exception as error:
                writer = Writer(self, list(shared))
                reply = writer.each([(), self.failure(error), None])
            self.send(channel, writer, "reply", reply)

    def failure(self, error: BaseException) -> tuple[type, tuple[Any, ...], str]:
        is_plain = type(error).__str__ in (BaseException.__str__, KeyError.__str__)
        return type(error), error.args if is_plain else (str(error),), self.describe(error)

    def release(self, numbers: list[int]) -> None:
        for number in numbers:
            self.exported.pop(number, None)


def flush() -> None:
    sys.stdout.flush()
    sys.stderr.flush()
