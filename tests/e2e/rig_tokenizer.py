"""Runs the tokenizers through tests/tokenize's driver, which is built beside the binary."""

import json
import subprocess

import pytest


@pytest.fixture
def tokenize(wattmark):
    """Gives each string's {"ids", "text"}; with a `status` other than 0, the error message."""

    def run(tokenizer, strings, status=0, env=None):
        done = subprocess.run(
            [wattmark.binary.with_name("tokenize_driver"), tokenizer],
            input="".join(json.dumps(string) + "\n" for string in strings).encode(),
            cwd=wattmark.folder,
            env=wattmark.env if env is None else env,
            capture_output=True,
            timeout=120,
            check=False,
        )
        assert done.returncode == status, done.stderr.decode()
        return done.stderr.decode() if status else [json.loads(line) for line in done.stdout.splitlines()]

    return run
