"""Serves calls to one Python program, or to a harness, over descriptors 3 (in) and 4 (out). See interpreter.ts."""
import sys

del sys.path[0]  # The program's folder, where a file could stand in for one of the modules below.
AT_START = set(sys.modules)

import importlib.util
import json
import os
import random
import struct
from collections.abc import Mapping
from importlib.machinery import PathFinder
from typing import Any, BinaryIO, Callable, List, Optional, Tuple

MAX_DEPTH, MAX_MB, MAX_SAFE = 200, 64, 2**53 - 1
DTYPES = {f"{kind.title()}{bits}Array": f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32)}
DTYPES.update(Uint8ClampedArray="uint8", BigInt64Array="int64", BigUint64Array="uint64")
DTYPES.update(Float32Array="float32", Float64Array="float64")

Message = Tuple[dict, bytes, bytes]
ROOT = os.getcwd()
requests: BinaryIO
replies: BinaryIO


class NotData(Exception):
    """A value that cannot be copied."""


class ProgramError(Exception):
    """Raised in a harness by a call to the program that failed."""

    def __init__(self, status: str, reason: str) -> None:
        super().__init__(reason)
        self.status = status


def pack(root: Any, exact: bool) -> Tuple[bytes, bytes]:
    """JSON and bytes, as copy.ts writes them. With `exact` the reader is Python, so tuples and arrays stay so."""
    numpy = sys.modules.get("numpy")
    buffers: List[bytes] = []
    size = 0

    def count(amount: int) -> None:
        nonlocal size
        size += amount
        if size > MAX_MB * 2**20:
            raise NotData(f"it is larger than {MAX_MB} MB")

    def raw(kind: str, data: bytes, **more: Any) -> dict:
        count(len(data))
        buffers.append(data)
        return {"$": kind, "v": len(data), **more}

    def each(items: Any, depth: int) -> list:
        count(8 * len(items))
        return [visit(item, depth + 1) for item in items]

    def visit(value: Any, depth: int) -> Any:
        if value is None or isinstance(value, bool):
            return value
        if isinstance(value, float):
            value = float(value)
            return value if value - value == 0 else {"$": "number", "v": json.dumps(value)}
        if isinstance(value, int):
            count(value.bit_length() // 4)
            return value if abs(value) <= MAX_SAFE else {"$": "bigint", "v": format(value, "x")}
        if isinstance(value, str):
            count(len(value))
            return value
        if depth >= MAX_DEPTH:
            raise NotData(f"it is circular or nested more than {MAX_DEPTH} deep")
        if isinstance(value, (list, tuple, range)):
            items = each(value, depth)
            return {"$": "tuple", "v": items} if exact and isinstance(value, tuple) else items
        if isinstance(value, (set, frozenset)):
            return {"$": "Set", "v": each(value, depth)}
        if isinstance(value, Mapping):
            if not all(isinstance(key, str) for key in value):
                return {"$": "Map", "v": each([part for pair in value.items() for part in pair], depth)}
            count(sum(map(len, value)))
            copy = dict(zip(value, each(list(value.values()), depth)))
            return {"$": "Object", "v": copy} if "$" in copy else copy
        if isinstance(value, (bytes, bytearray)):
            return raw("bytes" if exact else "Uint8Array", bytes(value))
        if isinstance(value, complex):
            parts = each([value.real, value.imag], depth)
            return {"$": "complex", "v": parts} if exact else dict(zip(("re", "im"), parts))
        if numpy and isinstance(value, (numpy.ndarray, numpy.generic)):
            return visit_array(numpy.asarray(value), depth)
        if hasattr(type(value), "__dataclass_fields__"):
            return visit({name: getattr(value, name) for name in value.__dataclass_fields__}, depth)
        raise NotData(f"it holds a {type(value).__name__}, which is not plain data")

    def visit_array(array: Any, depth: int) -> Any:
        kind = array.dtype.kind
        if exact and array.ndim and kind in "biufc":
            return raw("ndarray", array.tobytes(), dtype=array.dtype.str, shape=array.shape)
        count(8 * array.size)
        if kind in "fc":
            array = array.astype(float if kind == "f" else complex)
        if kind in "biuf" and ((array >= -float(MAX_SAFE)) & (array <= float(MAX_SAFE))).all():
            return array.tolist()
        count(-8 * array.size)
        return visit(array.tolist(), depth + 1)

    return json.dumps(visit(root, 0), separators=(",", ":")).encode(), b"".join(buffers)


def unpack(text: bytes, data: bytes, exact: bool) -> Any:
    """The inverse of `pack`. It builds nothing but plain data, whoever wrote the message."""
    offset = 0

    def take(length: int) -> bytearray:
        nonlocal offset
        offset += length
        return bytearray(data[offset - length : offset])

    def visit(value: Any) -> Any:
        if isinstance(value, list):
            return [visit(item) for item in value] if exact else stacked([visit(item) for item in value])
        if not isinstance(value, dict):
            return value
        kind, contents = value.get("$"), value.get("v")
        if kind is None or kind == "Object":
            return {key: visit(item) for key, item in (contents if kind else value).items()}
        if kind in ("tuple", "Set", "Map", "complex"):
            items = [visit(item) for item in contents]
            if kind == "Map":
                return dict(zip(map(hashable, items[::2]), items[1::2]))
            return set(map(hashable, items)) if kind == "Set" else tuple(items) if kind == "tuple" else complex(*items)
        if kind == "undefined":
            return None
        if kind in ("number", "bigint"):
            return float(contents) if kind == "number" else int(contents, 16)
        if kind == "bytes":
            return bytes(take(contents))
        import numpy

        dtype = numpy.dtype(str(value["dtype"]) if kind == "ndarray" else DTYPES[kind])
        if dtype.kind not in "biufc":
            raise ValueError(dtype)
        return numpy.frombuffer(take(contents), dtype).reshape(value.get("shape", -1))

    root = json.loads(text)
    return [visit(item) for item in root] if b'"$"' in text else list(root)


def hashable(value: Any) -> Any:
    return tuple(map(hashable, value)) if isinstance(value, list) else value


def stacked(items: list) -> Any:
    """Rows of one type and shape become one array, since JavaScript has none with several dimensions."""
    numpy = sys.modules.get("numpy")
    if not (numpy and items and all(isinstance(item, numpy.ndarray) for item in items)):
        return items
    return numpy.stack(items) if len({(item.dtype, item.shape) for item in items}) == 1 else items


def send(header: dict, text: bytes = b"", data: bytes = b"") -> None:
    for stream in (sys.__stdout__, sys.__stderr__):
        try:
            stream.flush()
        except ValueError:
            pass  # The program has closed it, or detached it to choose an encoding.
    head = json.dumps(header).encode()
    replies.write(b"".join([struct.pack("<I", len(head) + len(text) + len(data) + 2), head, b"\n", text, b"\n", data]))
    replies.flush()


def receive() -> Message:
    size = requests.read(4)
    if not size:
        os._exit(0)
    head, text, data = requests.read(*struct.unpack("<I", size)).split(b"\n", 2)
    return json.loads(head), text, data


class Program:
    """The program as a harness sees it: each attribute calls the function of that name, in another sandbox."""

    def __getattr__(self, name: str) -> Callable[..., Any]:
        def call(*args: Any, **named: Any) -> Any:
            send({"status": "call", "name": name}, *pack([*args, named], True))
            header, text, data = receive()
            if header["status"] != "ok":
                raise ProgramError(header["status"], header["reason"])
            try:
                return unpack(b"[" + text + b"]", data, True)[0]
            except Exception:
                raise ProgramError("invalid", f"the result of {name} cannot be copied: it is malformed") from None

        return call


class SeedNumpy:
    """Seeds numpy.random when it is imported, so that a program that has no use for numpy does not wait for it."""

    def find_spec(self, name: str, *_: Any) -> Any:
        if name != "numpy.random":
            return None
        sys.meta_path.remove(self)
        spec = importlib.util.find_spec(name)
        execute = spec.loader.exec_module
        spec.loader.exec_module = lambda module: (execute(module), module.seed(0))
        return spec


def put_first(folders: List[str]) -> None:
    """As under `python main.py`, a program imports its own random.py, though we have loaded Python's."""
    loaded = {name.partition(".")[0] for name in sys.modules} - AT_START
    own = {name for name in loaded if getattr(PathFinder.find_spec(name, folders), "origin", None)}
    if own:
        importlib.import_module("traceback")  # For `failure`, while its own imports still find Python's modules.
    for name in [name for name in sys.modules if name.partition(".")[0] in own]:
        del sys.modules[name]
    sys.path[:0] = folders


def load(entry: str) -> Any:
    put_first(list(dict.fromkeys([ROOT, os.path.dirname(os.path.join(ROOT, entry))])))
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed(0)
    else:
        sys.meta_path.insert(0, SeedNumpy())
    sys.argv = [entry]
    random.seed(0)
    name = os.path.splitext(entry)[0].replace("/", ".")
    spec = importlib.util.spec_from_file_location(name, os.path.join(ROOT, entry))
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def failure(error: BaseException, loading: bool) -> dict:
    """The error's own line first, since tables show only that, and then the traceback through the program's files."""
    import traceback

    if isinstance(error, ProgramError):
        return {"status": error.status, "reason": str(error)}
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.startswith(ROOT + "/")]
    # The place of a syntax error comes before the message, indented, and any notes come after it.
    context = traceback.format_exception_only(type(error), error)
    message = context.pop(next(i for i, line in enumerate(context) if not line.startswith(" ")))
    unparsed = loading and isinstance(error, SyntaxError)
    place: Optional[Any] = error if unparsed else frames[-1] if frames else None
    where = f" ({place.filename}:{place.lineno})" if place else ""
    trace = ["Traceback (most recent call last):\n", *traceback.format_list(frames[-12:])] if frames else []
    reason = "".join([message.rstrip()[:2000], where, "\n", *trace, *context]).replace(ROOT + "/", "").rstrip()
    status = "syntax" if unparsed else "memory" if isinstance(error, MemoryError) else "error"
    return {"status": status, "reason": reason[:10_000]}


def answer(module: Any, is_harness: bool, header: dict, text: bytes, data: bytes) -> Message:
    name, exact = header["name"], header["exact"]
    function = getattr(module, name, None)
    if not callable(function):
        raise ProgramError("error", f"the program has no function {name}")
    args = unpack(text, data, exact)
    named = args.pop() if exact else {}
    result = function(*([Program()] if is_harness else []), *args, **named)
    try:
        return ({"status": "ok"}, *pack(result, exact))
    except NotData as error:
        raise ProgramError("invalid", f"the result of {name} cannot be copied: {error}") from None


def serve(role: str, entry: str) -> None:
    global requests, replies
    requests, replies = open(3, "rb"), open(4, "wb")
    for descriptor in (3, 4):
        os.set_inheritable(descriptor, False)
    send({"status": "ok"})
    try:
        module = load(entry)
    except BaseException as error:
        send(failure(error, True))
        os._exit(0)
    own = [name for name, value in vars(module).items() if callable(value) and not name.startswith("_")]
    defined = [name for name in own if getattr(getattr(module, name), "__module__", None) == module.__name__]
    send({"status": "ok", "names": defined})
    while True:
        request = receive()
        try:
            reply = answer(module, role == "harness", *request)
        except BaseException as error:
            reply = (failure(error, False),)
        send(*reply)
