"""Runs kernels on the rows of a batch."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from sedkit.nn.kernels.openmp import parallel_map
from sedkit.nn.kernels.simd import LANES

Kernel = Callable[..., None]


def usable(inputs: Tensor, channels: int) -> bool:
    """Whether kernels can serve a layer. Exporters and compilers cannot see into them."""
    return (
        not (torch.jit.is_tracing() or torch.compiler.is_compiling())
        and inputs.is_cpu
        and {inputs.dtype, precision()} <= {torch.float32, torch.bfloat16}
        and channels % LANES == 0
    )


def precision() -> torch.dtype:
    """The type of a convolution's output."""
    return torch.get_autocast_dtype("cpu") if torch.is_autocast_enabled("cpu") else torch.float32


def each_row(kernel: Kernel, *arguments: Any) -> None:
    """Call a kernel with one row of each tensor at a time, on as many threads as torch uses.

    Other arguments are passed whole. Tensors that the kernel writes must be contiguous. Rows
    share no sums, so results do not depend on the number of threads.
    """
    rows = len(arguments[0])
    columns = [_array(each) if isinstance(each, Tensor) else [each] * rows for each in arguments]
    parallel_map(lambda call: kernel(*call), zip(*columns, strict=True))


def _array(tensor: Tensor) -> Any:
    readable = tensor.view(torch.int16) if tensor.dtype == torch.bfloat16 else tensor
    return readable.contiguous().numpy(force=True)


def pooled(
    kernels: tuple[Kernel, Kernel],
    inputs: tuple[Tensor, ...],
    constants: tuple[Any, ...],
    size: tuple[int, ...],
    pool: tuple[int, int],
) -> Tensor:
    """Pool maps of `size` (rows, bands, frames, channels), differentiably, by a pair of kernels:

    `forward(*inputs, *constants, output)`, and
    `backward(*inputs, *constants, gradient, *gradients of the inputs)`.
    """
    rows, bands, frames, channels = size
    shape = (rows, -(-bands // pool[0]), -(-frames // pool[1]), channels)
    return _Pooled.apply(kernels, constants, shape, *inputs)


class _Pooled(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, kernels: tuple, constants: tuple, shape: tuple, *inputs: Tensor) -> Any:
        ctx.save_for_backward(*inputs)
        ctx.kernel, ctx.constants = kernels[1], constants
        output = torch.empty(shape, dtype=precision())
        each_row(kernels[0], *inputs, *constants, output)
        return output

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        inputs = ctx.saved_tensors
        gradients = [each.new_empty(each.shape) for each in inputs]
        each_row(ctx.kernel, *inputs, *ctx.constants, gradient, *gradients)
        return None, None, None, *gradients
