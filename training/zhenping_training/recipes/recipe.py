"""What a recipe is, and the output layers that recipes share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import keras

from zhenping.graph import INPUT, MARK_CHANNELS
from zhenping.spec import ModelSpec, SegmenterName
from zhenping_schemas.complaints import LEVELS, TOPICS
from zhenping_training import defaults
from zhenping_training.data.examples import Example
from zhenping_training.fitting.losses import Tensor


@dataclass(frozen=True)
class Options:
    """What a user may change. None takes the recipe's own value."""

    seed: int = 0
    epochs: int | None = None
    batch_size: int | None = None
    teacher: Path | None = None
    variations: float = defaults.VARIATIONS
    encoder: str = defaults.ENCODER
    mixed_precision: bool = False
    svm_share: float = defaults.SVM_SHARE
    learning_rate: float | None = None
    dictionary: Sequence[str] = ()
    stopwords: Sequence[str] = ()
    vectors: Path | None = None
    written_samples: bool = True
    # What word vectors are learnt from. Training puts its own texts here.
    corpus: Sequence[str] = ()


def _without_optimizer(network: keras.Model, *_: object) -> keras.Model:
    return keras.Model(network.input, network.output)


@dataclass(frozen=True)
class Recipe:
    segmenter: SegmenterName
    lengths: tuple[int, ...]
    epochs: int
    batch_size: int
    learning_rate: float
    build: Callable[[ModelSpec, Options], keras.Model]
    # The trained network, in the form that is saved and exported.
    finish: Callable[[keras.Model, ModelSpec, Sequence[Example]], keras.Model] = _without_optimizer
    # Whether it has all outputs, sets doubted labels aside, and learns from the written samples.
    # Otherwise it learns p_negative from the labels as they are, and categories only if it says so.
    full_verdict: bool = True
    learns_category: bool = False
    strict_cleaning: bool = False
    # Whether it takes a frozen encoder's vectors, not ids. It then teaches, and makes no bundle.
    reads_vectors: bool = False
    weight_decay: float | None = None
    # Recombined reviews to add, per review and written sample.
    recombined: float = 0.0


def token_ids(length: int | None = None) -> Tensor:
    return keras.Input((length,), dtype="int32", name=INPUT)


def text_outputs(summary: Tensor, spec: ModelSpec, *names: str) -> dict[str, Tensor]:
    sizes = dict.fromkeys(names, 1) | {"category": len(spec.settings.categories)}
    return {name: keras.layers.Dense(n, name=name)(summary) for name, n in sizes.items() if n}


def verdict_outputs(summary: Tensor, per_token: Tensor, spec: ModelSpec) -> dict[str, Tensor]:
    """All that a graph can give."""
    return text_outputs(summary, spec, "negative", "neutral") | {
        "level": keras.layers.Dense(len(LEVELS) - 1, name="level")(summary),
        "topics": keras.layers.Dense(len(TOPICS), name="topics")(summary),
        "marks": keras.layers.Dense(MARK_CHANNELS, name="marks")(per_token),
    }
