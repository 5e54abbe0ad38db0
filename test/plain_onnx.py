"""ONNX files as another program writes them, without our metadata."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from baxter_drl.policy.runtime import Policy


def write_stripped_policy(path):
    """Write the shipped network with `action` as its only output."""
    model = onnx.load(Policy("pretrained").path)
    del model.metadata_props[:], model.graph.output[1:]
    onnx.save(model, path)
    return path


def write_constant_policy(path, actions, inputs=(), output="action"):
    """Each of `inputs` is a name, an element type and a shape."""
    value = numpy_helper.from_array(np.array(actions, np.float32))
    graph = helper.make_graph(
        [helper.make_node("Constant", [], [output], value=value)],
        "constant",
        [helper.make_tensor_value_info(*description) for description in inputs],
        [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)],
    )
    onnx.save(
        helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 18)]), path
    )
    return path
