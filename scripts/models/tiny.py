"""Generates a tiny Llama with random weights. It needs no network, and llama.cpp serves it like any other.

A prompt costs one token a byte, plus one. Replies are random lower-case letters and spaces.
"""

import argparse
import random
import string
from array import array
from pathlib import Path

from gguf_file import Tensor, TokenType, Value, write_gguf

WIDTH, FEED_FORWARD, BLOCKS, HEADS, CONTEXT = 64, 128, 2, 4, 8192
TOKENS = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256)), "▁"]
TOKEN_TYPES: list[int] = [TokenType.UNKNOWN, *[TokenType.CONTROL] * 2, *[TokenType.BYTE] * 256, TokenType.NORMAL]
SPOKEN = {"▁", *(f"<0x{ord(letter):02X}>" for letter in string.ascii_lowercase)}

METADATA: dict[str, Value] = {
    "general.architecture": "llama",
    "llama.context_length": CONTEXT,
    "llama.embedding_length": WIDTH,
    "llama.feed_forward_length": FEED_FORWARD,
    "llama.block_count": BLOCKS,
    "llama.attention.head_count": HEADS,
    "llama.attention.layer_norm_rms_epsilon": 1e-5,
    "tokenizer.ggml.model": "llama",
    "tokenizer.ggml.add_space_prefix": False,
    "tokenizer.ggml.tokens": TOKENS,
    "tokenizer.ggml.token_type": TOKEN_TYPES,
}


def tiny_tensors() -> dict[str, Tensor]:
    noise = random.Random(0)

    def matrix(rows: int, columns: int, first_column: list[float] | None = None) -> Tensor:
        values = array("f", (noise.gauss(0, 0.02) for _ in range(rows * columns)))
        if first_column:
            values[::columns] = array("f", first_column)
        return Tensor((rows, columns), values.tobytes())

    norm = Tensor((WIDTH,), array("f", [1.0] * WIDTH).tobytes())
    # The first dimension rules out every byte that could make invalid UTF-8, which llama.cpp fails a stream for.
    tensors = {
        "token_embd": matrix(len(TOKENS), WIDTH, [1.0] * len(TOKENS)),
        "output": matrix(len(TOKENS), WIDTH, [0.0 if token in SPOKEN else -5.0 for token in TOKENS]),
        "output_norm": norm,
    }
    for block in range(BLOCKS):
        parts = {name: matrix(WIDTH, WIDTH) for name in ("attn_q", "attn_k", "attn_v", "attn_output")}
        parts |= {name: matrix(FEED_FORWARD, WIDTH) for name in ("ffn_gate", "ffn_up")}
        parts |= {"ffn_down": matrix(WIDTH, FEED_FORWARD), "attn_norm": norm, "ffn_norm": norm}
        tensors |= {f"blk.{block}.{name}": tensor for name, tensor in parts.items()}
    return {f"{name}.weight": tensor for name, tensor in tensors.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the GGUF file to write")
    write_gguf(parser.parse_args().output, METADATA, tiny_tensors())
