"""Python's values as JSON and bytes. Reading builds data and references, and runs nothing that the writer chose."""

from __future__ import annotations

import builtins
import enum
import sys
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from functools import lru_cache
from typing import Any

SCALARS = {type(None), bool, float, str}
MUTABLE = {kind.__name__: kind for kind in (list, deque, set, defaultdict, Counter, OrderedDict, dict)}
FIXED = {kind.__name__: kind for kind in (tuple, frozenset)}
# Values that are made again from a few of their attributes.
PARTS = {
    ("builtins", "complex"): ("real", "imag"),
    ("builtins", "range"): ("start", "stop", "step"),
    ("builtins", "slice"): ("start", "stop", "step"),
    ("fractions", "Fraction"): ("numerator", "denominator"),
}
# No objects, which an array holds as addresses.
ARRAY_KINDS = "biufcmMSU"


def contents(value: Any) -> list[Any]:
    """What a container holds, with a dictionary's keys and values in turn."""
    return [part for pair in value.items() for part in pair] if isinstance(value, dict) else list(value)


def refill(target: Any, items: Any) -> None:
    """The inverse of `contents`, in place. An array takes another array."""
    if hasattr(target, "dtype"):
        target[...] = items
        return
    target.clear()
    if isinstance(target, dict):
        for key, item in zip(items[::2], items[1::2]):
            target[key] = item
    else:
        (target.update if isinstance(target, set) else target.extend)(items)


def loaded(module: str, name: str) -> Any:
    """The class of that name, if its module is in use here. Nothing is imported for it."""
    found = getattr(sys.modules.get(module), "__dict__", {}).get(name)
    return found if isinstance(found, type) else None


@lru_cache(maxsize=None)
def error_class(module: str, name: str, base: type) -> type:
    """The exception class of that name, or a likeness. It is never one that ends a process, such as SystemExit."""
    found = loaded(module, name)
    if found and issubclass(found, Exception):
        return found
    return type(name, (base,), {"__module__": module, "__reduce__": lambda self: (base, self.args)})


class Writer:
    """Writes one message. `shared` are the containers that its reader has too, and gains those that are written."""

    def __init__(self, peer: Any, shared: list[Any]) -> None:
        self.peer, self.shared, self.buffers = peer, shared, []
        self.places = {id(value): place for place, value in enumerate(shared)}

    def share(self, value: Any) -> None:
        self.places[id(value)] = len(self.shared)
        self.shared.append(value)

    def raw(self, data: bytes) -> int:
        self.buffers.append(data)
        return len(self.buffers) - 1

    def each(self, items: Any) -> list[Any]:
        return list(items) if SCALARS.issuperset(map(type, items)) else [self.write(item) for item in items]

    def write(self, value: Any) -> Any:
        kind = type(value)
        if kind in SCALARS:
            return value
        if kind is int:
            return value if value.bit_length() < 64 else ["int", hex(value)]
        if id(value) in self.places:
            return ["shared", self.places[id(value)]]
        if isinstance(value, enum.Enum):
            plain = self.write(value.value) if isinstance(value, (int, str)) else self.peer.refer(value)
            return ["enum", kind.__module__, kind.__name__, value.name, plain]
        if isinstance(value, tuple) and hasattr(kind, "_fields"):
            return ["namedtuple", kind.__module__, kind.__name__, kind._fields, self.each(value)]
        for name, base in MUTABLE.items():
            if isinstance(value, base):
                factory = self.write(value.default_factory) if base is defaultdict else getattr(value, "maxlen", None)
                self.share(value)
                return ["mutable", name, factory, self.each(contents(value))]
        for name, base in FIXED.items():
            if isinstance(value, base):
                return ["fixed", name, self.each(value)]
        numpy = sys.modules.get("numpy")
        if numpy and (kind is numpy.ndarray or isinstance(value, numpy.generic)):
            if value.dtype.kind in ARRAY_KINDS + "O":
                return self.array(value, kind is numpy.ndarray)
        if isinstance(value, bytearray):
            self.share(value)
        if isinstance(value, (bytes, bytearray)):
            return ["bytes", self.raw(bytes(value)), isinstance(value, bytearray)]
        for base, plain in ((int, int.__int__), (float, float.__float__), (str, str.__str__)):
            if isinstance(value, base):
                return self.write(plain(value))
        name = (kind.__module__, kind.__name__)
        if name in PARTS:
            return ["parts", *name, self.each([getattr(value, part) for part in PARTS[name]])]
        if name == ("decimal", "Decimal"):
            return ["parts", *name, [str(value)]]
        if isinstance(value, type) and issubclass(value, BaseException):
            self.peer.errors[value.__module__, value.__name__] = value
            base = value.__base__ if issubclass(value.__base__ or object, Exception) else Exception
            return ["error", value.__module__, value.__name__, None if value is Exception else self.write(base)]
        return self.peer.write_other(value, self)

    def array(self, value: Any, is_array: bool) -> list[Any]:
        order = "F" if value.flags.f_contiguous else "C"
        data = self.each(value.ravel(order).tolist()) if value.dtype.kind == "O" else self.raw(value.tobytes(order))
        if is_array:
            self.share(value)
        return ["array", value.dtype.str, value.shape, order, data, is_array, value.flags.writeable]


class Reader:
    """The inverse of `Writer`."""

    def __init__(self, peer: Any, shared: list[Any], buffers: list[bytearray]) -> None:
        self.peer, self.shared, self.buffers = peer, shared, buffers

    def read(self, node: Any) -> Any:
        return getattr(self, f"read_{node[0]}")(*node[1:]) if type(node) is list else node

    def each(self, nodes: list[Any]) -> list[Any]:
        return [self.read(node) for node in nodes] if list in map(type, nodes) else nodes

    def read_int(self, digits: str) -> int:
        return int(digits, 16)

    def read_shared(self, place: int) -> Any:
        return self.shared[place]

    def read_enum(self, module: str, name: str, member: str, otherwise: Any) -> Any:
        members, plain = getattr(loaded(module, name), "__members__", {}), self.read(otherwise)
        return members.get(member, plain)

    def read_namedtuple(self, module: str, name: str, fields: list[str], items: list[Any]) -> Any:
        kind = loaded(module, name)
        if getattr(kind, "_fields", None) != tuple(fields):
            kind = namedtuple(name, fields, rename=True)
        return tuple.__new__(kind, self.each(items))

    def read_dataclass(self, module: str, name: str, fields: list[Any], otherwise: Any) -> Any:
        kind, given, reference = loaded(module, name), self.read(fields), self.read(otherwise)
        if not hasattr(kind, "__dataclass_fields__") or not self.peer.is_task(kind):
            return reference
        value = object.__new__(kind)
        for field in kind.__dataclass_fields__:
            object.__setattr__(value, field, given[field])
        return value

    def read_mutable(self, name: str, extra: Any, items: list[Any]) -> Any:
        kind, extra = MUTABLE[name], self.read(extra)
        value = kind(extra) if kind is defaultdict else kind((), extra) if kind is deque else kind()
        self.shared.append(value)
        refill(value, self.each(items))
        return value

    def read_fixed(self, name: str, items: list[Any]) -> Any:
        return FIXED[name](self.each(items))

    def read_bytes(self, place: int, is_mutable: bool) -> Any:
        if is_mutable:
            self.shared.append(self.buffers[place])
        return self.buffers[place] if is_mutable else bytes(self.buffers[place])

    def read_parts(self, module: str, name: str, parts: list[Any]) -> Any:
        if (module, name) not in [*PARTS, ("decimal", "Decimal")]:
            raise ValueError(name)
        return getattr(builtins.__import__(module), name)(*self.each(parts))

    def read_error(self, module: str, name: str, parent: Any) -> type:
        base = self.read(parent) or Exception
        known = self.peer.errors.get((module, name))
        return known or error_class(module, name, base if issubclass(base, Exception) else Exception)

    def read_array(self, code: str, shape: list[int], order: str, data: Any, is_array: bool, writeable: bool) -> Any:
        import numpy

        dtype = numpy.dtype(str(code))
        if dtype.kind in ARRAY_KINDS:
            flat = numpy.frombuffer(self.buffers[data], dtype) if dtype.itemsize else numpy.zeros(1, dtype)
        else:
            flat = numpy.empty(len(data), object)
            for place, item in enumerate(self.each(data)):
                flat[place] = item
        value = flat.reshape(shape, order=order)
        if not is_array:
            return value[()]
        value.flags.writeable = writeable
        self.shared.append(value)
        return value

    def read_reference(self, *parts: Any) -> Any:
        return self.peer.remote(*parts)

    def read_yours(self, number: int) -> Any:
        return self.peer.exported[number]

    def read_trusted(self, *parts: Any) -> Any:
        return self.peer.read_trusted(self, *parts)
