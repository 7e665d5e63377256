"""Token ids, and the text that they decode to, equal those of Hugging Face's `tokenizers` package."""

import base64
import json
import os
from pathlib import Path

import huggingface_hub
import pytest
import tokenizers
from varied_strings import varied_strings

if not os.environ.get("CI"):
    pytest.importorskip("tokenizers.trainers", reason="needs a release of `tokenizers` that can train, such as 0.23")

ENDING = "(?i:'s|'t|'re|'ve|'m|'ll|'d)"
LEAD, UPPER, LOWER = r"[^\r\n\p{L}\p{N}]?", r"\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}", r"\p{Ll}\p{Lm}\p{Lo}\p{M}"
BLANKS = r"\s*[\r\n]+|\s+(?!\S)|\s+"


def cased_words(restriction=""):
    upper, lower = f"[{UPPER}{restriction}]", f"[{LOWER}{restriction}]"
    return f"{LEAD}{upper}*{lower}+{ENDING}?|{LEAD}{upper}+{lower}*{ENDING}?"


# Each model's splitting rules, and the size of its vocabulary if it is published as a tiktoken file.
RULES = {
    "llama3": (128000, [rf"{ENDING}|{LEAD}\p{{L}}+|\p{{N}}{{1,3}}| ?[^\s\p{{L}}\p{{N}}]+[\r\n]*|{BLANKS}"]),
    "qwen": (151643, [rf"{ENDING}|{LEAD}\p{{L}}+|\p{{N}}| ?[^\s\p{{L}}\p{{N}}]+[\r\n]*|{BLANKS}"]),
    "gpt-oss": (199998, [cased_words() + r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|" + BLANKS]),
    "kimi": (
        163584,
        [r"[\p{Han}]+|" + cased_words(r"&&[^\p{Han}]") + r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|" + BLANKS],
    ),
    "deepseek": (
        None,
        [
            r"\p{N}{1,3}",
            "[一-龥\u3040-ゟ゠-ヿ]+",
            r"""[!"#$%&'()*+,\-./:;<=>?@\[\\\]^_`{|}~][A-Za-z]+|[^\r\n\p{L}\p{P}\p{S}]?[\p{L}\p{M}]+|"""
            r" ?[\p{P}\p{S}]+[\r\n]*|" + BLANKS,
        ],
    ),
    "bloom": (None, [r" ?[^(\s|[.,!?…。，、।۔،])]+"]),
}
BYTES = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False, "use_regex": False}


def sequence(key, *members):
    return {"type": "Sequence", key: list(members)}


def split(pattern, behavior="Isolated", invert=False, kind="Regex"):
    return {"type": "Split", "pattern": {kind: pattern}, "behavior": behavior, "invert": invert}


def replace(pattern, content, kind="String"):
    return {"type": "Replace", "pattern": {kind: pattern}, "content": content}


def metaspace(scheme, splits):
    return {"type": "Metaspace", "replacement": "▁", "prepend_scheme": scheme, "split": splits}


def added(content, *flags):
    names = ["single_word", "lstrip", "rstrip", "normalized", "special"]
    return {"id": 0, "content": content} | {name: name in flags for name in names}


def train(pre_tokenizer, model, **options):
    """Pieces are not cut at spaces or anything else, so a wrong split shows in the ids."""
    tokenizer = tokenizers.Tokenizer(model)
    tokenizer.pre_tokenizer = pre_tokenizer
    trainer = tokenizers.trainers.BpeTrainer(vocab_size=6000, show_progress=False, **options)
    tokenizer.train_from_iterator(varied_strings(4000, seed=2), trainer)
    return json.loads(tokenizer.to_str())


@pytest.fixture(scope="module")
def byte_level():
    level = tokenizers.pre_tokenizers.ByteLevel
    spec = train(level(False, use_regex=False), tokenizers.models.BPE(), initial_alphabet=level.alphabet())
    return spec | {"decoder": BYTES}


@pytest.fixture(scope="module")
def sentencepiece():
    """Laid out as Llama 2's is."""
    spec = train(
        tokenizers.pre_tokenizers.Metaspace(split=False),
        tokenizers.models.BPE(unk_token="<unk>", fuse_unk=True, byte_fallback=True),
        special_tokens=["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256))],
        limit_alphabet=400,
    )
    strip = {"type": "Strip", "content": " ", "start": 1, "stop": 0}
    return spec | {
        "added_tokens": spec["added_tokens"][:3],
        "normalizer": sequence("normalizers", {"type": "Prepend", "prepend": "▁"}, replace(" ", "▁")),
        "pre_tokenizer": None,
        "decoder": sequence("decoders", replace("▁", " "), {"type": "ByteFallback"}, {"type": "Fuse"}, strip),
    }


@pytest.fixture
def agree(tokenize, tmp_path):
    def check(spec, count, ours=None):
        theirs = tokenizers.Tokenizer.from_str(json.dumps(spec))
        if ours is None:
            ours = tmp_path / "tokenizer.json"
            ours.write_text(json.dumps(spec))
        strings = varied_strings(count, [token["content"] for token in spec["added_tokens"]])
        ids = [encoding.ids for encoding in theirs.encode_batch_fast(strings, add_special_tokens=False)]
        texts = theirs.decode_batch(ids, skip_special_tokens=False)
        for string, answer, *expected in zip(strings, tokenize(ours, strings), ids, texts, strict=True):
            assert [answer["ids"], answer["text"]] == expected, ascii(string)

    return check


@pytest.mark.parametrize(
    "model",
    ["openai-community/gpt2", "HuggingFaceTB/SmolLM2-135M-Instruct", "FacebookAI/roberta-base", "openai/whisper-tiny"],
)
def test_a_hub_model(agree, model):
    try:
        path = huggingface_hub.hf_hub_download(model, "tokenizer.json")
    except Exception as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(f"cannot download {model}: {error}")
    agree(json.loads(Path(path).read_text()), 10_000, ours=model)


def test_gpt_neox(agree, shared_data, tokenize):
    path = shared_data("load/tokenizer/20B_tokenizer.json")
    assert tokenize(path, ["Hello world"])[0]["ids"] == [12092, 1533]
    agree(json.loads(path.read_text()), 10_000, ours=path)


def test_gpt2_as_tiktoken(shared_data, tokenize):
    sample = json.loads(shared_data("load/tokenizer/gpt2_encoded_tokens.json").read_text())
    hello, long = tokenize(shared_data("load/tokenizer/gpt2.tiktoken"), ["Hello world", sample["text"]])
    assert hello["ids"] == [15496, 995]
    assert long == {"ids": sample["token_ids"], "text": sample["text"]}


def test_sentencepiece_style(agree, sentencepiece):
    agree(sentencepiece, 10_000)


def with_rules(spec, rules):
    return spec | {
        "pre_tokenizer": sequence("pretokenizers", *map(split, rules), BYTES),
        "model": spec["model"] | {"ignore_merges": True},
    }


@pytest.mark.parametrize("model", RULES)
def test_a_models_splitting_rule(agree, byte_level, model):
    agree(with_rules(byte_level, RULES[model][1]), 3000)


@pytest.mark.parametrize("model", [model for model, (size, _) in RULES.items() if size])
def test_a_tiktoken_files_size_picks_its_rule(agree, byte_level, model, tmp_path):
    size, rules = RULES[model]
    visible = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
    byte_of = dict(zip(visible, visible, strict=True))
    byte_of |= dict(enumerate(sorted(set(range(256)) - set(visible)), start=0x100))
    ranks = byte_level["model"]["vocab"]
    tokens = [bytes(byte_of[ord(letter)] for letter in token) for token in sorted(ranks, key=ranks.get)]
    tokens += [b"\xff%d" % rank for rank in range(len(tokens), size)]  # No text holds these.
    path = tmp_path / "model.tiktoken"
    path.write_bytes(b"".join(b"%s %d\n" % (base64.b64encode(token), rank) for rank, token in enumerate(tokens)))

    # In tiktoken any two halves of a token merge, at the token's rank.
    halves = [[token[:cut], token[cut:]] for token in sorted(ranks, key=ranks.get) for cut in range(1, len(token))]
    merges = [pair for pair in halves if pair[0] in ranks and pair[1] in ranks]
    agree(with_rules(byte_level | {"model": byte_level["model"] | {"merges": merges}}, rules), 2000, ours=path)


BEHAVIORS = ["Removed", "Isolated", "MergedWithPrevious", "MergedWithNext", "Contiguous"]
FLAGGED = [
    added("<mask>", "lstrip", "special"),
    added("<|end|>", "rstrip", "special"),
    added("<|end|>\n"),
    added("<both>", "lstrip", "rstrip"),
    added("rack", "single_word"),
    added("Two Words", "normalized"),
    added("e"),
]
COMPONENTS = {
    **{name: {"normalizer": {"type": name}} for name in ["NFC", "NFD", "NFKC", "NFKD", "Lowercase"]},
    "StripAccents": {"normalizer": sequence("normalizers", {"type": "NFD"}, {"type": "StripAccents"})},
    "Strip": {"normalizer": {"type": "Strip", "strip_left": True, "strip_right": True}},
    "Replace": {"normalizer": replace(r" {2,}|\u00A0|^\w|\d$", "▁", kind="Regex")},
    **{
        f"Metaspace-{scheme}": {
            "normalizer": None,
            "pre_tokenizer": metaspace(scheme, splits=scheme != "first"),
            "decoder": metaspace(scheme, splits=True),
        }
        for scheme in ["always", "first", "never"]
    },
    **{
        f"Split-{behavior}-{invert}": {"pre_tokenizer": split("[a-e▁]", behavior, invert)}
        for behavior in BEHAVIORS
        for invert in [False, True]
    },
    "Split-literal": {"pre_tokenizer": split(".", kind="String")},
    "Split-empty-matches": {"pre_tokenizer": split(r"(?=(\d{3})+(?!\d))|e*")},
    "Digits": {"pre_tokenizer": {"type": "Digits", "individual_digits": False}},
    "Punctuation": {"pre_tokenizer": {"type": "Punctuation", "behavior": "Contiguous"}},
    **{name: {"normalizer": None, "pre_tokenizer": {"type": name}} for name in ["Whitespace", "WhitespaceSplit"]},
    "ByteLevel-prefix": {"normalizer": None, "pre_tokenizer": BYTES | {"add_prefix_space": True, "use_regex": True}},
    "added": {"added_tokens": FLAGGED},
    "added-lowercase": {"added_tokens": FLAGGED, "normalizer": {"type": "Lowercase"}},
    "no-decoder": {"decoder": None},
    "unknown-fused": {"model": {"byte_fallback": False}},
    "unknown-apart": {"model": {"byte_fallback": False, "fuse_unk": False}},
    "unknown-dropped": {"model": {"byte_fallback": False, "unk_token": None}},
}


@pytest.mark.parametrize("name", COMPONENTS)
def test_a_component(agree, sentencepiece, name):
    changes = COMPONENTS[name]
    agree(sentencepiece | changes | {"model": sentencepiece["model"] | changes.get("model", {})}, 1000)
