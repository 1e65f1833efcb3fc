"""False spikes on steady streams, and how soon a jump is noticed, in seeded simulations.

Run from the repository root: python -m benchmarks.spikes
"""

import numpy as np

from zhenping_store.jumps import find_jumps

PRODUCTS = 1000
REVIEWS_A_DAY = 10
STEADY_REVIEWS = 2000
REVIEWS_BEFORE_A_JUMP = 500
REVIEWS_AFTER_A_JUMP = 1000


def spikes_in(rates: list[float], random: np.random.Generator) -> list[int]:
    """After how many reviews each spike is first seen. Each review complains at its own rate."""
    complaints = (random.random(len(rates)) < rates).reshape(-1, REVIEWS_A_DAY).sum(1).tolist()
    jumps = find_jumps([REVIEWS_A_DAY] * len(complaints), complaints)
    return [(jump.noticed + 1) * REVIEWS_A_DAY - 1 for jump in jumps]


def main() -> None:
    random = np.random.default_rng(1)
    for usual in 0.01, 0.03, 0.1, 0.3:
        false = sum(len(spikes_in([usual] * STEADY_REVIEWS, random)) for _ in range(PRODUCTS))
        print(f"steady {usual:.0%}: {false} spikes in {PRODUCTS * STEADY_REVIEWS} reviews")
    for usual, raised in (0.01, 0.05), (0.03, 0.09), (0.03, 0.15), (0.03, 0.3), (0.1, 0.5):
        rates = [usual] * REVIEWS_BEFORE_A_JUMP + [raised] * REVIEWS_AFTER_A_JUMP
        delays = []
        for _ in range(PRODUCTS):
            after = [place - REVIEWS_BEFORE_A_JUMP + 1 for place in spikes_in(rates, random)]
            delays.append(min((delay for delay in after if delay > 0), default=np.inf))
        noticed = np.isfinite(delays).mean()
        print(f"{usual:.0%} to {raised:.0%}: {noticed:.0%} noticed, median {np.median(delays):.0f}")


if __name__ == "__main__":
    main()
