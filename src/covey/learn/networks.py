"""The networks of several learners, stacked so that each layer is one batched matrix product.

Gradients are worked out here rather than by autograd. That lets all weights, their bfloat16 copies
and their gradients live in flat tensors, so that Adam and a target's update are one pass each.
"""

import ctypes
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from covey.errors import InputError
from covey.jit import Array

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def use_threads(count: int) -> None:
    """Set torch's threads, and have the C library keep freed memory, for the next update."""
    torch.set_num_threads(count)
    ctypes.CDLL(None).mallopt(_M_TRIM_THRESHOLD, 2**28)
    ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, 2**25)


def usable_device(name: str) -> torch.device:
    """Return torch's device of that name, if it works here."""
    try:
        torch.zeros(1, device=name).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(f"device: {name}: {str(error).splitlines()[0][:200]}") from error
    return torch.device(name)


def fast_type(device: torch.device) -> torch.dtype:
    """Return bfloat16 on a CPU that multiplies it natively, and otherwise float32."""
    native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


class Weights:
    """For each of `count` learners, the layers of perceptrons with the given widths.

    `layers[2 * k]` is a weight (count, inputs, outputs), and the next its bias (count, 1, outputs).
    """

    def __init__(
        self, widths: Sequence[Sequence[int]], count: int, device: torch.device, fast: torch.dtype
    ) -> None:
        pairs = [pair for chain in widths for pair in pairwise(chain)]
        self._shapes = [(count, rows, b) for a, b in pairs for rows in (a, 1)]
        self.size = sum(rows * columns for _, rows, columns in self._shapes)
        self.values = torch.zeros(count * self.size, device=device)
        self._rounded = self.values.to(fast)
        self.layers = self.views(self.values)
        # Eight bits are too few for the outputs themselves.
        self.working = self.views(self._rounded)[:-2] + self.layers[-2:]

    def views(self, flat: Tensor) -> list[Tensor]:
        """Return a tensor like `values` as layers."""
        parts = flat.split([a * b * c for a, b, c in self._shapes])
        return [part.view(shape) for part, shape in zip(parts, self._shapes, strict=True)]

    def changed(self) -> None:
        """Call after writing to `values` or `layers`."""
        if self._rounded is not self.values:
            self._rounded.copy_(self.values)

    def drawn(self, random: np.random.Generator) -> Array:
        """Return first weights (size,) for one learner, the same on any machine."""
        parts = [
            random.uniform(-1, 1, (inputs + 1) * outputs) / inputs**0.5
            for _, inputs, outputs in self._shapes[::2]
        ]
        return np.concatenate(parts).astype(np.float32)

    def rows(self) -> Tensor:
        """Return a copy of each learner's weights, (count, size)."""
        return torch.cat([layer.flatten(1) for layer in self.layers], 1)

    def set_rows(self, rows: Tensor) -> None:
        """Undo `rows`. One row is given to every learner."""
        parts = rows.split([a * b for _, a, b in self._shapes], 1)
        for layer, part in zip(self.layers, parts, strict=True):
            layer.flatten(1).copy_(part)
        self.changed()


class Perceptron:
    """ReLU layers over signals (learners, batch, width). With no layers it passes them on."""

    def __init__(self, layers: list[Tensor], gradients: list[Tensor], rectified: bool) -> None:
        self._layers = list(zip(layers[::2], layers[1::2], strict=True))
        self._gradients, self._rectified = gradients, rectified
        self._signals: list[Tensor] = []

    def forward(self, signal: Tensor) -> Tensor:
        """Return the outputs, and keep what `backward` needs."""
        self._signals = []
        for k, (weight, bias) in enumerate(self._layers, 1):
            self._signals.append(signal.to(weight.dtype))
            signal = torch.baddbmm(bias, self._signals[-1], weight)
            if k < len(self._layers) or self._rectified:
                signal.relu_()
        self._signals.append(signal)
        return signal

    def backward(self, slope: Tensor, learn: bool, to_inputs: bool) -> Tensor:
        """Take a loss's slope at the outputs to the weights if `learn`, and to the inputs."""
        for k in reversed(range(len(self._layers))):
            weight, outputs = self._layers[k][0], self._signals[k + 1]
            if k + 1 < len(self._layers) or self._rectified:
                slope = torch.ops.aten.threshold_backward.default(slope, outputs, 0)
            slope = slope.to(weight.dtype)
            if learn:
                self._gradients[2 * k].copy_(torch.bmm(self._signals[k].mT, slope))
                self._gradients[2 * k + 1].copy_(slope.sum(1, keepdim=True))
            if k or to_inputs:
                slope = torch.bmm(slope, weight.mT)
        return slope


class Network:
    """Perceptrons that share one `Weights`, with Adam, and a target that follows them slowly.

    `parts` and `target_parts` hold a `Perceptron` for each list of `widths`.
    """

    def __init__(
        self,
        widths: Sequence[Sequence[int]],
        rectified: Sequence[bool],
        count: int,
        device: torch.device,
        fast: torch.dtype,
    ) -> None:
        self.weights, self.target = (Weights(widths, count, device, fast) for _ in range(2))
        self.gradient, self._mean, self._square = self.weights.values.new_zeros(
            (3, count * self.weights.size)
        )
        self._steps = torch.zeros((), device=device)
        slopes = self.weights.views(self.gradient)
        ends = np.cumsum([0, *(2 * len(chain) - 2 for chain in widths)]).tolist()
        self.parts, self.target_parts = (
            [
                Perceptron(weights.working[a:b], slopes[a:b], flag)
                for (a, b), flag in zip(pairwise(ends), rectified, strict=True)
            ]
            for weights in (self.weights, self.target)
        )

    def descend(self, rate: float) -> None:
        """Take a step of Adam along `gradient`."""
        self._steps += 1
        torch._fused_adam_(
            *([self.weights.values], [self.gradient], [self._mean], [self._square]),
            *([], [self._steps]),
            lr=rate,
            beta1=0.9,
            beta2=0.999,
            weight_decay=0.0,
            eps=1e-8,
            amsgrad=False,
            maximize=False,
        )
        self.weights.changed()

    def draw_target(self, share: float) -> None:
        """Move the target that share of the way to the weights."""
        self.target.values.lerp_(self.weights.values, share)
        self.target.changed()

    def state(self) -> dict[str, Tensor]:
        """Return the tensors that a checkpoint must keep."""
        return {
            "weights": self.weights.values,
            "target": self.target.values,
            "mean": self._mean,
            "square": self._square,
            "steps": self._steps,
        }
