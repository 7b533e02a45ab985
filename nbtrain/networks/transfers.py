"""Transfer functions, on arrays of units by rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from nbtrain.arrays import Floats

TransferName: TypeAlias = Literal["tanh", "sigmoid", "gaussian", "sech", "relu", "linear"]


@dataclass(frozen=True)
class Transfer:
    """A transfer function and its derivative, both of which work in place.

    Attributes
    ----------
    apply : callable
        ``apply(net, out)`` writes the activations. `out` may be `net`.
    pull_back : callable
        ``pull_back(net, activation, delta, scratch)`` turns `delta` from a derivative by the activation into
        one by the net input.
    limits : tuple of float
        The range of the activation.
    aims : tuple of float, optional
        Low and high targets that an output reaches without saturating.
    needs_net : bool
        Whether the derivative needs the net input as well as the activation.
    """

    apply: Callable[[Floats, Floats], object]
    pull_back: Callable[[Floats, Floats, Floats, Floats], None]
    limits: tuple[float, float]
    aims: tuple[float, float] | None = None
    needs_net: bool = False


def _sigmoid(net: Floats, out: Floats) -> None:
    np.tanh(np.multiply(net, 0.5, out), out)  # by way of tanh, which cannot overflow
    out += 1
    out *= 0.5


def _gaussian(net: Floats, out: Floats) -> None:
    np.exp(np.negative(np.square(net, out), out), out)


def _sech(net: Floats, out: Floats) -> None:
    np.exp(np.negative(np.abs(net, out), out), out)
    np.divide(2 * out, 1 + out * out, out)


def _relu(net: Floats, out: Floats) -> None:
    net.clip(0.0, np.inf, out)  # twice as quick as np.maximum with a scalar


def _linear(net: Floats, out: Floats) -> None:
    if out is not net:
        out[...] = net


def _softmax(net: Floats, out: Floats) -> None:
    np.exp(np.subtract(net, net.max(axis=0), out), out)
    out /= out.sum(axis=0)


def _tanh_back(net: Floats, activation: Floats, delta: Floats, scratch: Floats) -> None:
    np.square(activation, scratch)
    scratch *= delta
    delta -= scratch


def _sigmoid_back(net: Floats, activation: Floats, delta: Floats, scratch: Floats) -> None:
    delta *= activation
    delta *= np.subtract(1.0, activation, scratch)


def _gaussian_back(net: Floats, activation: Floats, delta: Floats, scratch: Floats) -> None:
    delta *= activation
    delta *= np.multiply(net, -2.0, scratch)


def _sech_back(net: Floats, activation: Floats, delta: Floats, scratch: Floats) -> None:
    delta *= activation
    delta *= np.negative(np.tanh(net, scratch), scratch)


def _relu_back(net: Floats, activation: Floats, delta: Floats, scratch: Floats) -> None:
    delta *= activation > 0


def _linear_back(net: Floats, activation: Floats, delta: Floats, scratch: Floats) -> None:
    """Leave `delta` as it is: the slope is 1."""


def _softmax_back(net: Floats, activation: Floats, delta: Floats, scratch: Floats) -> None:
    delta -= np.multiply(activation, delta, scratch).sum(axis=0)
    delta *= activation


TRANSFERS: dict[str, Transfer] = {
    "tanh": Transfer(np.tanh, _tanh_back, (-1, 1), (-0.76, 0.76)),
    "sigmoid": Transfer(_sigmoid, _sigmoid_back, (0, 1), (0.12, 0.88)),
    "gaussian": Transfer(_gaussian, _gaussian_back, (0, 1), (0.12, 0.88), needs_net=True),
    "sech": Transfer(_sech, _sech_back, (0, 1), (0.12, 0.88), needs_net=True),
    "relu": Transfer(_relu, _relu_back, (0, np.inf), (0.12, 0.88)),
    "linear": Transfer(_linear, _linear_back, (-np.inf, np.inf)),
    "softmax": Transfer(_softmax, _softmax_back, (0, 1), (0, 1)),
}
