"""Messages over named pipes, which every level of isolation lets two sandboxes share."""

from __future__ import annotations

import json
import os
import struct
from typing import Any


class Closed(Exception):
    """The other process has ended."""


class Channel:
    """Joins one thread of the evaluator to one of the program. The evaluator's side makes the pipes."""

    def __init__(self, path: str, is_evaluator: bool) -> None:
        modes = ("wb", "rb") if is_evaluator else ("rb", "wb")
        down, up = (open_pipe(f"{path}.{end}", mode) for end, mode in zip(("down", "up"), modes))
        self.outgoing, self.incoming = (down, up) if is_evaluator else (up, down)

    def send(self, message: Any, buffers: list[bytes]) -> None:
        text = json.dumps([message, [len(buffer) for buffer in buffers]]).encode()
        try:
            for part in (struct.pack("<Q", len(text)) + text, *buffers):
                rest = memoryview(part)
                while rest:
                    rest = rest[self.outgoing.write(rest) :]
        except BrokenPipeError:
            raise Closed from None

    def receive(self) -> tuple[Any, list[bytearray]]:
        message, sizes = json.loads(self.take(*struct.unpack("<Q", self.take(8))))
        return message, [self.take(size) for size in sizes]

    def take(self, size: int) -> bytearray:
        data = bytearray(size)
        rest = memoryview(data)
        while rest:
            count = self.incoming.readinto(rest)
            if not count:
                raise Closed
            rest = rest[count:]
        return data

    def close(self) -> None:
        self.outgoing.close()
        self.incoming.close()


def open_pipe(path: str, mode: str) -> Any:
    """Waits for the other end. Unbuffered, so that a forked process can close it without writing to it."""
    flags = os.O_RDONLY if mode == "rb" else os.O_WRONLY
    return open(os.open(path, flags | os.O_NOFOLLOW), mode, buffering=0)


def make_pipes(folder: str, *ends: str) -> str:
    """Makes pipes under a new name, and returns it."""
    name = os.urandom(8).hex()
    for end in ends:
        os.mkfifo(f"{folder}/{name}.{end}")
    return name
