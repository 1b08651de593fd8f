"""The networks alone, against plain float32 PyTorch."""

import io
import warnings
from functools import partial

import onnxruntime
import torch

from benchmarks.plain_networks import Irit, dcase, ustc
from benchmarks.tables import number, speed, table
from benchmarks.timing import as_command, best_time, in_turn
from sedkit import TimeGrid
from sedkit.plugin import Kind, choose

# The plain network, the frames of a clip, and as many clips as plain PyTorch fits in about 2 GB.
NETWORKS = {
    "irit.model1": (Irit, 431, 32),
    "dcase.crnn": (dcase, 864, 12),
    "ustc.rescrnn": (ustc, 864, 4),
}


def clips_per_second(network, features, training, bfloat16=False):
    """Training is forward and backward."""

    def step():
        with torch.autocast("cpu", enabled=bfloat16), torch.set_grad_enabled(training):
            frames, clip, *_ = network(features)
        if training:
            (frames.mean() + clip.mean()).backward()

    network.train(training)
    return len(features) / best_time(step, 2)


def ours(name, shape, training, bfloat16):
    network = choose(Kind.ARCHITECTURE, name).build(64, TimeGrid(0.02), 10)
    return clips_per_second(network, torch.randn(shape), training, bfloat16)


def onnx_clips_per_second(network, features):
    file, options = io.BytesIO(), onnxruntime.SessionOptions()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(network.eval(), (features,), file, input_names=["x"], dynamo=False)
    options.intra_op_num_threads = torch.get_num_threads()
    session = onnxruntime.InferenceSession(file.getvalue(), options)
    return len(features) / best_time(lambda: session.run(None, {"x": features.numpy()}), 2)


@table(
    "The networks alone",
    *("Network", "Job", "Plain PyTorch", "ONNX Runtime", "sedkit, float32", "sedkit, bfloat16"),
    "The same, as a library",
)
def networks(setup):
    """Clips of 10 s per second, from features to scores; in training, forward and backward.
    Brackets give the times plain PyTorch's speed. The command keeps freed memory; the library
    leaves its host's allocator alone. Each figure is the median of three turns.
    """
    with as_command() as call:
        for name, (plain, frames, rows) in NETWORKS.items():
            shape = setup.size((rows, frames, 64), (2, 16, 64))
            onnx = partial(onnx_clips_per_second, plain(), torch.randn(shape))
            for job, training in ("Training", True), ("Inference", False):
                base, *others = in_turn(
                    partial(clips_per_second, plain(), torch.randn(shape), training),
                    (lambda: 0) if training else onnx,
                    partial(call, ours, name, shape, training, False),
                    partial(call, ours, name, shape, training, True),
                    partial(ours, name, shape, training, True),
                    rounds=setup.size(3, 1),
                )
                cells = (speed(other, base) if other else "" for other in others)
                yield f"`{name}`", job, number(base), *cells
