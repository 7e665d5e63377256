"""Fleets and racks worked out the slow way, in exact fractions, with none of the program's formulas."""

from fractions import Fraction


def exact(number):
    return Fraction(str(number))


def racks_in(budget_w, kw_per_gpu, gpus_per_rack):
    """Adds racks until the next one would trip the breaker."""
    racks = 0
    while (racks + 1) * gpus_per_rack * exact(kw_per_gpu) * 1000 <= exact(budget_w):
        racks += 1
    return racks


def placed(count, size, room):
    """Boxes of `room` for `count` things of `size`, put in one by one. A thing too large has boxes of its own."""
    boxes, free = 0, 0
    for _ in range(count):
        if size > room:
            boxes += len(range(0, size, room))
        elif size > free:
            boxes, free = boxes + 1, room - size
        else:
            free -= size
    return boxes


def most_replicas(budget_kw, kw_per_gpu, gpus, nvl72):
    """Adds replicas until the next one would trip the breaker."""
    replicas = 0
    for step in (256, 16, 1):
        while fleet(replicas + step, 1, gpus, nvl72)[1] * exact(kw_per_gpu) <= exact(budget_kw):
            replicas += step
    return replicas


def fleet(demand, capacity, gpus, nvl72):
    """Replicas, GPUs paid for, and racks: whole NVL72 racks, or whole chassis at four to a rack."""
    replicas = 1
    while replicas * capacity < demand:
        replicas += 1
    if not nvl72:
        hosts = placed(replicas, gpus, 8)
        return replicas, hosts * 8, placed(hosts, 1, 4)
    racks = placed(placed(replicas, gpus, 4), 1, 18) if gpus <= 4 else placed(replicas, placed(1, gpus, 4), 18)
    return replicas, racks * 72, racks
