"""The training loop that every Keras recipe shares."""

from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any

import keras
import numpy as np
from rich.progress import Progress

from zhenping.arrays import Ints
from zhenping_training.fitting.batches import Batches
from zhenping_training.fitting.losses import LOSS_WEIGHTS, LOSSES
from zhenping_training.fitting.resuming import Checkpoint


def fit(
    network: keras.Model,
    batches: Batches,
    epochs: int,
    learning_rate: float,
    seed: int,
    progress: Progress,
    folder: Path | None = None,
    inputs: Callable[[Ints], Any] = np.asarray,
    weight_decay: float | None = None,
) -> None:
    """With a `folder`, the same call after an interruption goes on where it stopped.

    The state outlives this call, as a run can still be killed before its model is saved.
    `forget_training` deletes it. `inputs` turns a batch of ids into what the network takes.
    """
    steps = epochs * len(batches)
    warm_up = steps // 20 + 1
    schedule = keras.optimizers.schedules.CosineDecay(
        0.0, steps - warm_up + 1, warmup_target=learning_rate, warmup_steps=warm_up
    )
    outputs = list(network.output)
    network.compile(
        keras.optimizers.Adam(schedule, weight_decay=weight_decay, global_clipnorm=2.0),
        loss={name: LOSSES[name] for name in outputs},
        loss_weights={name: LOSS_WEIGHTS[name] for name in outputs},
        jit_compile=False,
    )
    sample = batches.shuffled(np.random.default_rng(seed))
    checkpoint = folder and Checkpoint(folder, network, sample, (epochs, learning_rate))
    done = checkpoint.restore() if checkpoint else 0
    if done:
        progress.console.print(f"Resuming after step {done} of {steps}.")

    rng = np.random.default_rng(seed)
    task = progress.add_task("Training", total=steps, completed=done)
    for epoch in range(1, epochs + 1):
        total = 0.0
        left = islice(batches.shuffled(rng), max(0, done - (epoch - 1) * len(batches)), None)
        for step, (ids, targets) in enumerate(left, 1):
            network.reset_metrics()
            wanted = {name: targets[name].astype(np.float32) for name in outputs}
            even = np.ones(len(ids), np.float32)
            weights = {n: targets["weight"] if n.startswith("level") else even for n in outputs}
            total += network.train_on_batch(inputs(ids), wanted, weights, return_dict=True)["loss"]
            description = f"Epoch {epoch}/{epochs}, loss {total / step:.3f}"
            progress.update(task, advance=1, description=description)
            if checkpoint:
                checkpoint.save_if_due()
