"""Downloads a small Llama or GPT-2 model from Hugging Face and converts it to GGUF.

It covers the demo's two models. For others, use llama.cpp's convert_hf_to_gguf.py. HF_ENDPOINT names a mirror.
"""

import argparse
import json
import os
import struct
import sys
from array import array
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.request import urlopen

from gguf_file import Tensor, TokenType, Value, write_gguf

Json = dict[str, Any]
Model = tuple[dict[str, Value], dict[str, Tensor]]

LLAMA_NAMES = {
    "embed_tokens": "token_embd",
    "norm": "output_norm",
    "input_layernorm": "attn_norm",
    "self_attn.q_proj": "attn_q",
    "self_attn.k_proj": "attn_k",
    "self_attn.v_proj": "attn_v",
    "self_attn.o_proj": "attn_output",
    "post_attention_layernorm": "ffn_norm",
    "mlp.gate_proj": "ffn_gate",
    "mlp.up_proj": "ffn_up",
    "mlp.down_proj": "ffn_down",
}
GPT2_NAMES = {
    "wte": "token_embd",
    "wpe": "position_embd",
    "ln_f": "output_norm",
    "ln_1": "attn_norm",
    "attn.c_attn": "attn_qkv",
    "attn.c_proj": "attn_output",
    "ln_2": "ffn_norm",
    "mlp.c_fc": "ffn_up",
    "mlp.c_proj": "ffn_down",
}


def download(repository: str, name: str) -> bytes:
    hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")
    with urlopen(f"{hub}/{repository}/resolve/main/{name}", timeout=120) as reply:
        return bytes(reply.read())


def as_f32(data: bytes, dtype: str) -> bytes:
    """llama.cpp runs BF16 several times slower than F32 on a CPU."""
    if dtype == "F32":
        return data
    if dtype != "BF16":
        raise ValueError(f"{dtype} weights are not supported")
    wide = bytearray(2 * len(data))  # BF16 is the upper half of F32.
    wide[2::4], wide[3::4] = data[0::2], data[1::2]
    return bytes(wide)


def read_safetensors(content: bytes) -> dict[str, Tensor]:
    start = 8 + struct.unpack_from("<Q", content)[0]
    entries = json.loads(content[8:start])
    entries.pop("__metadata__", None)
    tensors = {}
    for name, entry in entries.items():
        begin, end = entry["data_offsets"]
        tensors[name] = Tensor(tuple(entry["shape"]), as_f32(content[start + begin : start + end], entry["dtype"]))
    return tensors


def gguf_name(name: str, names: dict[str, str]) -> str:
    """From "model.layers.3.mlp.up_proj.weight" or "h.3.mlp.c_fc.weight" to "blk.3.ffn_up.weight"."""
    *path, kind = name.removeprefix("model.").split(".")
    if path[0] in ("layers", "h"):
        return f"blk.{path[1]}.{names['.'.join(path[2:])]}.{kind}"
    return f"{names['.'.join(path)]}.{kind}"


def transposed(tensor: Tensor) -> Tensor:
    rows, columns = tensor.shape
    values = array("f", tensor.data)
    return Tensor((columns, rows), b"".join(values[at::columns].tobytes() for at in range(columns)))


def with_rotary_pairs_adjacent(tensor: Tensor, head_rows: int) -> Tensor:
    """Transformers pairs each row of a head's first half with one of its second; llama.cpp pairs neighbours."""
    rows = tensor.shape[0]
    size, half = len(tensor.data) // rows, head_rows // 2
    order = (head + row + side for head in range(0, rows, head_rows) for row in range(half) for side in (0, half))
    return Tensor(tensor.shape, b"".join(tensor.data[row * size : (row + 1) * size] for row in order))


def convert_llama(config: Json, weights: dict[str, Tensor]) -> Model:
    head_rows = config["hidden_size"] // config["num_attention_heads"]
    tensors = {}
    for name, tensor in weights.items():
        rotated = "q_proj" in name or "k_proj" in name
        tensors[gguf_name(name, LLAMA_NAMES)] = with_rotary_pairs_adjacent(tensor, head_rows) if rotated else tensor
    metadata: dict[str, Value] = {
        "llama.context_length": config["max_position_embeddings"],
        "llama.embedding_length": config["hidden_size"],
        "llama.feed_forward_length": config["intermediate_size"],
        "llama.block_count": config["num_hidden_layers"],
        "llama.attention.head_count": config["num_attention_heads"],
        "llama.attention.head_count_kv": config["num_key_value_heads"],
        "llama.attention.layer_norm_rms_epsilon": config["rms_norm_eps"],
        "llama.rope.freq_base": float(config["rope_theta"]),
        "tokenizer.ggml.pre": "smollm",
    }
    return metadata, tensors


def convert_gpt2(config: Json, weights: dict[str, Tensor]) -> Model:
    # GPT-2 stores its layers' matrices transposed, and its causal mask as if it were a weight.
    tensors = {
        gguf_name(name, GPT2_NAMES): transposed(tensor) if ".c_" in name and len(tensor.shape) == 2 else tensor
        for name, tensor in weights.items()
        if not name.endswith(".attn.bias")
    }
    metadata: dict[str, Value] = {
        "gpt2.context_length": config["n_positions"],
        "gpt2.embedding_length": config["n_embd"],
        "gpt2.feed_forward_length": 4 * config["n_embd"],
        "gpt2.block_count": config["n_layer"],
        "gpt2.attention.head_count": config["n_head"],
        "gpt2.attention.layer_norm_epsilon": config["layer_norm_epsilon"],
        "tokenizer.ggml.pre": "gpt-2",
    }
    return metadata, tensors


def tokenizer_metadata(config: Json, tokenizer: Json) -> dict[str, Value]:
    ids = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)
    control = {token["content"] for token in tokenizer["added_tokens"]}
    merges = [merge if isinstance(merge, str) else " ".join(merge) for merge in tokenizer["model"]["merges"]]
    return {
        "tokenizer.ggml.model": "gpt2",
        "tokenizer.ggml.tokens": tokens,
        "tokenizer.ggml.token_type": [TokenType.CONTROL if token in control else TokenType.NORMAL for token in tokens],
        "tokenizer.ggml.merges": merges,
        "tokenizer.ggml.bos_token_id": config["bos_token_id"],
        "tokenizer.ggml.eos_token_id": config["eos_token_id"],
        "tokenizer.ggml.add_bos_token": False,
    }


def convert(repository: str, output: Path) -> None:
    config = json.loads(download(repository, "config.json"))
    convert_weights = {"llama": convert_llama, "gpt2": convert_gpt2}[config["model_type"]]
    metadata, tensors = convert_weights(config, read_safetensors(download(repository, "model.safetensors")))
    metadata |= tokenizer_metadata(config, json.loads(download(repository, "tokenizer.json")))
    if template := json.loads(download(repository, "tokenizer_config.json")).get("chat_template"):
        metadata["tokenizer.chat_template"] = template
    write_gguf(output, {"general.architecture": config["model_type"], "general.name": repository} | metadata, tensors)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", help="such as openai-community/gpt2")
    parser.add_argument("output", type=Path, help="the GGUF file to write")
    arguments = parser.parse_args()
    try:
        convert(arguments.repository, arguments.output)
    except (OSError, HTTPException, ValueError, KeyError) as error:
        sys.exit(f"Cannot get {arguments.repository}: {type(error).__name__}: {error}")
