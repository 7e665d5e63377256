"""What is run. Every client of a scenario gets the same load from a fresh mock."""

from dataclasses import dataclass, replace

PYTHON_CLIENTS = ("aiperf", "guidellm")
LLM_CLIENTS = ("wattmark", *PYTHON_CLIENTS)
READERS = ("wattmark", "wattmark-epoll", "floor", "llmnop", *PYTHON_CLIENTS)
# The cost of a chunk depends on how many a client gets in one read, so it is measured at three paces.
PACES = ("paced", "crowded", "flood")


@dataclass(frozen=True)
class Scenario:
    clients: tuple[str, ...]
    concurrency: int
    requests: int
    output_tokens: int
    ttft_ms: float
    gap_ms: float
    input_tokens: int = 128
    stream: bool = True
    ramp_s: float = 0
    tokenizer: bool = True
    sample_memory: bool = False
    repeated: bool = False  # For the native clients, whose runs are short.
    native_requests: int | None = None  # Where `requests` would cost them less than their start-up varies by.
    timeout_s: float = 180

    def for_client(self, client: str) -> "Scenario":
        if self.native_requests is None or client in PYTHON_CLIENTS:
            return self
        return replace(self, requests=self.native_requests)


SCENARIOS = {
    # Also the fixed cost that is taken off at each pace.
    "start": Scenario(READERS, 1, 1, output_tokens=2, ttft_ms=20, gap_ms=10, repeated=True),
    "paced": Scenario(READERS, 32, 128, output_tokens=256, ttft_ms=200, gap_ms=10, repeated=True),
    "crowded": Scenario(READERS, 512, 1024, 256, ttft_ms=200, gap_ms=10, sample_memory=True, repeated=True),
    "flood": Scenario(READERS, 64, 512, output_tokens=512, ttft_ms=0, gap_ms=0, repeated=True, native_requests=16_384),
    "timing": Scenario(LLM_CLIENTS, concurrency=16, requests=128, output_tokens=50, ttft_ms=200, gap_ms=10, ramp_s=1),
    "streams-1k": Scenario(LLM_CLIENTS, 1000, 3000, output_tokens=100, ttft_ms=200, gap_ms=25, ramp_s=2.5),
    "streams-10k": Scenario(("wattmark",), 10_000, 20_000, output_tokens=40, ttft_ms=500, gap_ms=200, ramp_s=5),
    "requests": Scenario(
        ("wattmark", "wrk"),
        concurrency=64,
        requests=300_000,
        input_tokens=16,
        output_tokens=4,
        ttft_ms=0,
        gap_ms=0,
        stream=False,
        tokenizer=False,
        repeated=True,
    ),
    "million": Scenario(("wattmark",), 256, 1_000_000, output_tokens=16, ttft_ms=0, gap_ms=0, sample_memory=True),
}
