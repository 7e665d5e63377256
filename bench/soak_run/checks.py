"""What a soak must show. Each function returns the faults that it finds, in words."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from .programs import Reading

MAX_IN_FLIGHT = 64
SLACK_KIB = 1024
MAX_WAL_BYTES = 64 << 20
# Until it has this many requests, load keeps each one's figures for exact percentiles.
EXACT_REQUESTS = 1 << 18
BYTES_PER_EXACT_REQUEST = 500
# Two stretches of the run, as shares of it, whose median memory is compared.
EARLIER, LATER = (0.65, 0.7), (0.95, 1.0)


@dataclass(frozen=True)
class Account:
    client: dict[str, int]  # sent, completed, failed, unfinished
    failures: dict[str, int]  # By cause.
    stored: dict[str, int]  # Rows, by outcome.
    stored_twice: int
    output_tokens: dict[str, int]  # By who counted them.
    router: dict[str, int]  # sent, completed, failed
    retries: int
    workers_lost: int
    still_open: int  # In the router and its workers, once the load has ended.
    sockets_left: int  # In the router, once the workers have ended too.
    router_status: int


def account_faults(it: Account) -> list[str]:
    ends = {outcome: count for outcome, count in it.client.items() if outcome != "sent" and count > 0}
    rules = [
        (it.client["completed"] > 0, "no request completed"),
        (it.client["unfinished"] == 0, f"{it.client['unfinished']} requests never ended"),
        (it.client["sent"] == sum(ends.values()), f"the client's counts do not add up: {it.client}"),
        (it.client["failed"] == sum(it.failures.values()), f"the causes do not add up: {it.failures}"),
        (it.stored == ends, f"the store has {it.stored}, the client {ends}"),
        (it.stored_twice == 0, f"{it.stored_twice} requests are stored twice"),
        (len(set(it.output_tokens.values())) == 1, f"output tokens differ: {it.output_tokens}"),
        (it.router.items() <= it.client.items(), f"the router counted {it.router}, the client {it.client}"),
        (it.still_open == 0, f"{it.still_open} requests are still counted as in flight"),
        (it.sockets_left == 0, f"the router never closed {it.sockets_left} sockets"),
        (it.router_status == 0, f"the router exited with status {it.router_status}"),
    ]
    return [fault for holds, fault in rules if not holds]


def memory_kib(readings: Sequence[Reading], duration_s: float, stretch: tuple[float, float]) -> float | None:
    inside = [it.memory_kib for it in readings if stretch[0] <= it.at_s / duration_s <= stretch[1]]
    return median(inside) if inside else None


def exact_samples_kib(requests: int) -> float:
    """What load may add between the two stretches for its percentiles: nothing, once it is past the exact count."""
    earlier, later = (min(requests * sum(stretch) / 2, EXACT_REQUESTS) for stretch in (EARLIER, LATER))
    return (later - earlier) * BYTES_PER_EXACT_REQUEST / 1024


def process_faults(readings: Sequence[Reading], duration_s: float, may_grow_kib: float, sockets: int) -> list[str]:
    earlier, later = (memory_kib(readings, duration_s, stretch) for stretch in (EARLIER, LATER))
    if earlier is None or later is None:
        return ["it was not running to the end"]
    faults = []
    if later - earlier > SLACK_KIB + may_grow_kib:
        faults.append(f"memory grew from {earlier:.0f} to {later:.0f} KiB")
    if (peak := max(it.descriptors for it in readings)) > sockets + 32:
        faults.append(f"it held {peak} descriptors, for at most {sockets} connections")
    return faults
