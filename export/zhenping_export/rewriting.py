"""Rewrites of a converted graph that keep its results, and make it smaller and quicker."""

from typing import Any

import numpy as np
import onnx
from onnx import NodeProto, TensorProto, helper, numpy_helper


def rewrite(graph: onnx.GraphProto) -> None:
    rewriter = _Rewriter(graph)
    for node in graph.node:
        rewriter.add(node)
    needed, kept = {output.name for output in graph.output}, []
    for node in reversed(rewriter.nodes):
        if needed.intersection(node.output):
            needed.update(node.input)
            kept.append(node)
    constants = [each for each in rewriter.constants.values() if each.name in needed]
    graph.CopyFrom(helper.make_graph(kept[::-1], graph.name, graph.input, graph.output, constants))


class _Rewriter:
    def __init__(self, graph: onnx.GraphProto) -> None:
        self.nodes: list[NodeProto] = []
        self.constants = {each.name: each for each in graph.initializer}
        self._makers = {name: node for node in graph.node for name in node.output}
        self._uses = [name for node in graph.node for name in node.input]

    def add(self, node: NodeProto) -> None:
        steps = {
            "Gather": self._look_up,
            "Reshape": self._dense,
            "LSTM": self._lstm,
            "Concat": self._both_directions,
            "ReduceMax": self._pool,
        }
        step = steps.get(node.op_type)
        if step and step(node):
            self.nodes[-1].output[0] = node.output[0]
        else:
            self.nodes.append(node)

    def _new(self, kind: str, *inputs: str | list[int], **attributes: Any) -> str:
        name, names = f"rewritten{len(self.nodes)}", []
        for place, given in enumerate(inputs):
            if isinstance(given, list):
                array, given = np.array(given, np.int64), f"{name}_{place}"
                self.constants[given] = numpy_helper.from_array(array, given)
            names.append(given)
        self.nodes.append(helper.make_node(kind, names, [name], **attributes))
        return name

    def _behind(self, name: str, *kinds: str) -> str | None:
        """What `name` is made from, if by nodes of these kinds along their first inputs."""
        for kind in kinds:
            if name not in self._makers or self._makers[name].op_type != kind:
                return None
            name = self._makers[name].input[0]
        return name

    def _look_up(self, node: NodeProto) -> bool:
        # Keras spends nine nodes to count a negative id from the end, as Gather does by itself.
        if self._behind(node.input[1], "Add", "Mul", "Cast", "Less"):
            node.input[1] = self._makers[self._makers[node.input[1]].input[1]].input[0]
        table = self.constants.get(node.input[0])
        if not table or table.data_type != TensorProto.FLOAT or self._uses.count(table.name) > 1:
            return False
        # In 16 bits where that loses nothing, as after `zhenping train`.
        values = numpy_helper.to_array(table)
        if not np.array_equal(values, halved := values.astype(np.float16)):
            return False
        self.constants[table.name] = numpy_helper.from_array(halved, table.name)
        self._new("Cast", self._new("Gather", *node.input), to=TensorProto.FLOAT)
        return True

    def _dense(self, node: NodeProto) -> bool:
        """TensorFlow flattens the tokens for a product, which MatMul does not need."""
        tokens = self._behind(node.input[0], "MatMul", "Reshape")
        if tokens and "Tensordot" in node.output[0]:
            return bool(self._new("MatMul", tokens, self._makers[node.input[0]].input[1]))
        return False

    def _lstm(self, node: NodeProto) -> bool:
        """Its first states are zeros unless it is told otherwise."""
        sources = (self._behind(name, "Concat", "Unsqueeze", "Expand") for name in node.input[5:])
        states = [self.constants.get(source or "") for source in sources]
        if all(state and not numpy_helper.to_array(state).any() for state in states):
            del node.input[4 if node.input[4:5] == [""] else 5 :]
        return False

    def _both_directions(self, node: NodeProto) -> bool:
        """One copy joins them, and not three. ONNX Runtime cancels the last step with the next."""
        states = {self._behind(name, "Squeeze", "Slice") for name in node.input}
        lstm = self._makers.get(states.pop() or "")
        if states or not lstm or lstm.op_type != "LSTM":
            return False
        if self._behind(node.input[0], "Squeeze", "Slice") != lstm.output[0]:
            return False
        by_row = self._new("Transpose", lstm.output[0], perm=[2, 0, 1, 3])
        self._new("Transpose", self._new("Reshape", by_row, [0, 0, -1]), perm=[1, 0, 2])
        return True

    def _pool(self, node: NodeProto) -> bool:
        """ONNX Runtime takes a maximum over the first axis nine times slower than over another."""
        given = {each.name: helper.get_attribute_value(each) for each in node.attribute}
        if given != {"axes": [0], "keepdims": 0} or not self._behind(node.input[0], "Concat"):
            return False
        by_row = self._new("Transpose", node.input[0], perm=[1, 0, 2])
        self._new("ReduceMax", by_row, axes=[1], keepdims=0)
        return True
