"""Writes a bundle, but only one whose graph is fast and gives what Keras gives."""

from pathlib import Path

import numpy as np
import onnx

from zhenping.bundle import MANIFEST, load_bundle, write_bundle
from zhenping.graph import onnx_graph
from zhenping.vocabulary import PAD, RESERVED
from zhenping_export.conversion import to_onnx
from zhenping_export.trained import ExportError, TrainedModel
from zhenping_export.weights import packed_weights

# On a logit. It moves a probability by a quarter of this at most.
_TOLERANCE = 2e-3


def export(model: TrainedModel, bundle: Path) -> str:
    """Returns the bundle's name. Raises ExportError, having written nothing, if a check fails."""
    if bundle.exists() and not (bundle / MANIFEST).exists() and any(bundle.iterdir()):
        raise ExportError(f"{bundle} holds files and is not a bundle. Name a new folder.")
    if model.encoder:
        raise ExportError("This model is a teacher. Give it to `zhenping train --teacher`.")
    converted = to_onnx(model.network)
    check_fused(converted)
    graph = converted.SerializeToString()
    check_agreement(model, graph)
    write_bundle(bundle, model.spec, graph, packed_weights(model.network))
    return load_bundle(bundle).name


def check_fused(converted: onnx.ModelProto) -> None:
    if {"Loop", "Scan"} & {node.op_type for node in converted.graph.node}:
        raise ExportError(
            "The LSTM became a Loop and not ONNX's fused LSTM node, and would run several times "
            "slower. A mask, recurrent dropout, an unusual activation or a visible GPU does that."
        )


def check_agreement(model: TrainedModel, graph: bytes) -> None:
    """Compare every output at every length, on padded rows of seeded random words."""
    run = onnx_graph(graph)
    rng = np.random.default_rng(0)
    for length in model.spec.settings.lengths:
        ids = rng.integers(len(RESERVED), len(model.spec.vocabulary), (8, length), np.int32)
        ids[np.arange(length) >= rng.integers(1, length + 1, (8, 1))] = PAD
        ours = run(ids)
        for name, expected in model.graph(ids).items():
            gap = np.abs(ours[name] - expected).max()
            if not gap <= _TOLERANCE:
                raise ExportError(
                    f"ONNX and Keras differ by {gap:.2g} in the output {name!r} at length "
                    f"{length}. The limit is {_TOLERANCE}."
                )
