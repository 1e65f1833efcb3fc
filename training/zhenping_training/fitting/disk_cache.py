"""Keeps the results of slow steps in the output folder, so that a second run skips them."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np


def disk_cached(
    folder: Path, step: str, inputs: Iterable[str], compute: Callable[[], Mapping[str, Any]]
) -> dict[str, Any]:
    """The arrays from `compute`, which runs only if no run had these same inputs."""
    digest = hashlib.sha256("\0".join(inputs).encode()).hexdigest()[:16]
    path = folder / "checkpoints" / f"{step}-{digest}.npz"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_suffix(".part.npz")
        np.savez_compressed(unfinished, **compute())
        unfinished.replace(path)
    with np.load(path) as arrays:
        return dict(arrays)
