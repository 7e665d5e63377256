"""Writes GGUF version 3, the model format of llama.cpp, with the standard library alone."""

import struct
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

ALIGNMENT = 32
F32_TENSOR = 0

Value = bool | int | float | str | list[int] | list[str]


class TokenType(IntEnum):
    NORMAL = 1
    UNKNOWN = 2
    CONTROL = 3
    BYTE = 6


class _ValueType(IntEnum):
    U32 = 4
    I32 = 5
    F32 = 6
    BOOL = 7
    STRING = 8
    ARRAY = 9


@dataclass(frozen=True)
class Tensor:
    shape: tuple[int, ...]  # Rows first, as in PyTorch. The file lists them the other way round.
    data: bytes  # F32.


def _string(text: str) -> bytes:
    encoded = text.encode()
    return struct.pack("<Q", len(encoded)) + encoded


def _typed(value: Value) -> bytes:
    if isinstance(value, bool):
        return struct.pack("<I?", _ValueType.BOOL, value)
    if isinstance(value, int):
        return struct.pack("<II", _ValueType.U32, value)
    if isinstance(value, float):
        return struct.pack("<If", _ValueType.F32, value)
    if isinstance(value, str):
        return struct.pack("<I", _ValueType.STRING) + _string(value)
    item_type = _ValueType.STRING if isinstance(value[0], str) else _ValueType.I32
    items = (_string(item) if isinstance(item, str) else struct.pack("<i", item) for item in value)
    return struct.pack("<IIQ", _ValueType.ARRAY, item_type, len(value)) + b"".join(items)


def _padding(size: int) -> bytes:
    return bytes(-size % ALIGNMENT)


def write_gguf(path: Path, metadata: dict[str, Value], tensors: dict[str, Tensor]) -> None:
    head = bytearray(struct.pack("<4sIQQ", b"GGUF", 3, len(tensors), len(metadata)))
    for key, value in metadata.items():
        head += _string(key) + _typed(value)
    offset = 0
    for name, tensor in tensors.items():
        rank = len(tensor.shape)
        head += _string(name) + struct.pack(f"<I{rank}QIQ", rank, *reversed(tensor.shape), F32_TENSOR, offset)
        offset += len(tensor.data) + len(_padding(len(tensor.data)))

    # Renamed last, so that an interrupted write never passes for a model.
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(path.name + ".part")
    with draft.open("wb") as file:
        for block in (bytes(head), *(tensor.data for tensor in tensors.values())):
            file.write(block)
            file.write(_padding(len(block)))
    draft.replace(path)
