"""A pretrained BERT as an 8-bit ONNX graph that gives a vector for each character.

BERT is only read, never trained. In 8 bits, and without the top layers that serve its own
pretraining task, it reads several times as fast as it would train on a CPU.
"""

import json
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from huggingface_hub import snapshot_download
from loky import cpu_count
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

from zhenping.arrays import Floats, Ints
from zhenping.graph import INPUT, onnx_graph, runtime
from zhenping.vocabulary import RESERVED, is_chinese
from zhenping_training.data.labelled import TrainingError

_FILES = ("config.json", "vocab.txt", "model.safetensors")
# The lower three quarters of the layers are run, and the last few of those are averaged.
_DEPTH, _AVERAGED = 0.75, 4
_MICROSOFT = "com.microsoft"


class Encoder:
    def __init__(self, name: str) -> None:
        """`name` is a folder, or hf:// and a model's name."""
        self._folder = _folder_of(name)
        self._config = json.loads((self._folder / "config.json").read_bytes())
        self.width: int = self._config["hidden_size"]
        pieces = (self._folder / "vocab.txt").read_text("utf-8").rstrip("\n").split("\n")
        rows = {piece: row for row, piece in enumerate(pieces)}
        # As in the served model, foreign words are unknown, so another language is unreadable.
        known = [p for p in pieces if p.isdecimal() or (len(p) == 1 and not _is_foreign(p))]
        self.vocabulary = (*RESERVED, *known)
        self._rows = np.array([*[rows["[UNK]"]] * len(RESERVED), *map(rows.get, known)], np.int32)
        self._frame = (rows["[CLS]"], rows["[SEP]"])

    def vectors(self, batches: Sequence[Ints]) -> Iterator[Floats]:
        """For batches of ids in `vocabulary`, with no padding. Each core takes one at a time."""
        framed = [
            np.pad(self._rows[ids], [(0, 0), (1, 1)], constant_values=self._frame)
            for ids in batches
        ]
        with ThreadPoolExecutor(cpu_count()) as cores:
            for outputs in cores.map(self._run, framed):
                yield outputs["vectors"][:, 1:-1]

    @cached_property
    def _run(self) -> Callable[[Ints], Any]:
        runtime()
        from onnxruntime.quantization import quantize_dynamic

        graph = bert_graph(self._config, load_file(self._folder / "model.safetensors"))
        with tempfile.TemporaryDirectory() as scratch:
            small = Path(scratch, "bert.onnx")
            quantize_dynamic(
                graph,
                small,
                ["MatMul"],
                per_channel=True,
                # Without VNNI, a CPU adds products in 16 bits, which weights of 8 bits overflow.
                reduce_range=True,
                extra_options={"DefaultTensorType": TensorProto.FLOAT},
            )
            return onnx_graph(small.read_bytes())


def _is_foreign(character: str) -> bool:
    return character.isalpha() and not is_chinese(character)


def _folder_of(name: str) -> Path:
    try:
        folder = Path(
            snapshot_download(name.removeprefix("hf://"), allow_patterns=list(_FILES))
            if name.startswith("hf://")
            else name
        )
    except OSError as error:
        raise TrainingError(f"Cannot load the encoder {name}: {error}") from None
    if missing := [file for file in _FILES if not (folder / file).is_file()]:
        raise TrainingError(f"Cannot load the encoder {name}: it has no {', '.join(missing)}.")
    return folder


def bert_graph(config: dict[str, Any], saved: dict[str, Floats]) -> onnx.ModelProto:
    """Written directly in ONNX Runtime's fused operators, which a converter does not find."""
    weights = {
        name.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias"): array
        for name, array in saved.items()
    }
    nodes: list[onnx.NodeProto] = []
    constants: list[TensorProto] = []

    def node(kind: str, *inputs: str | Floats | Ints, **attributes: Any) -> str:
        names = []
        for given in inputs:
            if not isinstance(given, str):
                constants.append(numpy_helper.from_array(given, f"constant{len(constants)}"))
            names.append(given if isinstance(given, str) else constants[-1].name)
        nodes.append(helper.make_node(kind, names, [f"node{len(nodes)}"], **attributes))
        return str(nodes[-1].output[0])

    def dense(x: str, name: str) -> str:
        return node("Add", node("MatMul", x, weights[f"{name}.weight"].T), weights[f"{name}.bias"])

    def normed(x: str, added: str, name: str) -> str:
        scale, shift = (weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return node("LayerNormalization", node("Add", x, added), scale, shift, epsilon=1e-12)

    words, places, segments = (
        weights[f"embeddings.{name}_embeddings.weight"]
        for name in ("word", "position", "token_type")
    )
    length = node("Shape", INPUT, start=1)
    placed = node("Slice", places + segments[0], np.zeros(1, np.int64), length)
    x = normed(node("Gather", words, INPUT), placed, "embeddings")
    states = []
    for number in range(round(_DEPTH * config["num_hidden_layers"])):
        layer = f"encoder.layer.{number}"
        parts = [dense(x, f"{layer}.attention.self.{part}") for part in ("query", "key", "value")]
        heads = config["num_attention_heads"]
        seen = node("MultiHeadAttention", *parts, num_heads=heads, domain=_MICROSOFT)
        x = normed(x, dense(seen, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
        wide = node("Gelu", dense(x, f"{layer}.intermediate.dense"), domain=_MICROSOFT)
        x = normed(x, dense(wide, f"{layer}.output.dense"), f"{layer}.output")
        states.append(x)
    nodes.append(helper.make_node("Mean", states[-_AVERAGED:], ["vectors"]))

    ids = helper.make_tensor_value_info(INPUT, TensorProto.INT32, ["rows", "length"])
    vectors = helper.make_tensor_value_info("vectors", TensorProto.FLOAT, None)
    return helper.make_model(
        helper.make_graph(nodes, "bert", [ids], [vectors], constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_MICROSOFT, 1)],
        ir_version=8,
    )
