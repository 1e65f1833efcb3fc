"""Runs a bundle's graph on ONNX Runtime, and says what a graph must give."""

import os
from collections.abc import Callable, Mapping
from typing import Any, get_args

from zhenping.arrays import Floats, Ints
from zhenping.bundle import BundleError
from zhenping_schemas import Sentiment
from zhenping_schemas.complaints import TOPICS

# Token ids of shape (windows, length) to logits by name. Only `negative` is required, and the last
# three come together.
#   negative, neutral  (windows, 1)
#   category           (windows, categories)
#   level              (windows, 3): at least a remark, at least a complaint, urgent
#   topics             (windows, topics)
#   marks              (windows, length, MARK_CHANNELS)
Graph = Callable[[Ints], Mapping[str, Floats]]

INPUT = "ids"
SENTIMENTS: tuple[Sentiment, ...] = get_args(Sentiment)
REMARK, COMPLAINT, URGENT = range(3)
# Per token: whether it is inside a negative opinion, whether inside another, whether it begins
# either, whether that other is neutral, and then the opinion's topic.
PROBLEM, PRAISE, BEGINS, NEUTRAL, FIRST_TOPIC = range(5)
MARK_CHANNELS = FIRST_TOPIC + len(TOPICS)
# The category of goods that are none of the others. A verdict shows it as null.
OTHER_GOODS = "other"


def runtime() -> Any:
    """ONNX Runtime. Unless it is told before it is imported, it reports its use to its maker."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    return onnxruntime


def onnx_graph(model: bytes) -> Graph:
    onnxruntime = runtime()
    options = onnxruntime.SessionOptions()
    # The default pool is sized from the host, not the container, and spins while it waits.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    # Batches differ in shape, and a memory plan would be kept for every shape seen.
    options.enable_mem_pattern = False
    # Failures are raised. Printed as well, they would break the JSON of a service's log.
    options.log_severity_level = 4
    try:
        session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # The runtime's errors share no narrower base.
        raise BundleError(f"ONNX Runtime cannot load the bundle's graph: {error}") from None
    names = [output.name for output in session.get_outputs()]
    return lambda ids: dict(zip(names, session.run(names, {INPUT: ids}), strict=True))
