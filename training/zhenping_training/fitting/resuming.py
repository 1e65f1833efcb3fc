"""Saves a network's training state now and then, so that an interrupted run goes on from there."""

import hashlib
import time
from collections.abc import Iterable
from pathlib import Path

import keras
import numpy as np

from zhenping_training.fitting.batches import Batch

SECONDS_BETWEEN_SAVES = 15
# A large network is saved less often, so that saving takes this share of the time at most.
_SAVING_SHARE = 0.03


def forget_training(folder: Path) -> None:
    """Call this when a command has written all that it makes. It also clears abandoned runs."""
    for path in (folder / "checkpoints").glob("training-*.npz"):
        path.unlink(missing_ok=True)


class Checkpoint:
    """Belongs to one run: other data, starting weights or settings never meet its state."""

    def __init__(
        self, folder: Path, network: keras.Model, batches: Iterable[Batch], settings: object
    ) -> None:
        digest = hashlib.sha256(repr(settings).encode())
        for weights in network.get_weights():
            digest.update(weights.tobytes())
        for ids, targets in batches:
            for array in (ids, *targets.values()):
                digest.update(array.tobytes())
        self._path = folder / "checkpoints" / f"training-{digest.hexdigest()[:16]}.npz"
        self._network = network
        self._due = time.monotonic() + SECONDS_BETWEEN_SAVES

    def restore(self) -> int:
        """Returns the number of steps that are done already."""
        if not self._path.exists():
            return 0
        self._network.optimizer.build(self._network.trainable_variables)
        with np.load(self._path) as saved:
            for variable, value in zip(self._state(), saved.values(), strict=True):
                variable.assign(value)
        return int(self._network.optimizer.iterations.numpy())

    def save_if_due(self) -> None:
        if (start := time.monotonic()) < self._due:
            return
        self._path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = self._path.with_suffix(".part.npz")
        np.savez(unfinished, *(variable.numpy() for variable in self._state()))
        unfinished.replace(self._path)
        self._due = start + max(SECONDS_BETWEEN_SAVES, (time.monotonic() - start) / _SAVING_SHARE)

    def _state(self) -> list[keras.Variable]:
        """The weights, the seeds of dropout and the optimizer's memory, without the metrics."""
        own = [variable for layer in self._network.layers for variable in layer.variables]
        return [*own, *self._network.optimizer.variables]
