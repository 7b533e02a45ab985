"""How much each hidden node contributes."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from nbtrain.analyses.analysis import analysis
from nbtrain.analyses.common.members import Which, member_shown
from nbtrain.analyses.common.selection import sampled, tuning_part
from nbtrain.analyses.probing.region import region_of
from nbtrain.analyses.result import Action, Result
from nbtrain.arrays import Floats, Mask
from nbtrain.charts import Axis, Bars, Chart, Rule, percent
from nbtrain.data.splitting import TRAIN
from nbtrain.networks.multilayer import Multilayer
from nbtrain.networks.transfers import TRANSFERS
from nbtrain.predictor.steps import Activation, Affine, walk
from nbtrain.training.snapshot import Snapshot

_WORK = 2e6  # activations
_FEWEST_ROWS = 500
_IDLE = 0.2  # of an even share
_STRONG = 0.4
_SATURATED = 0.1  # how near an activation keeps to a limit of its transfer function
_SLACK = 0.25  # of the variance that the model leaves unexplained
_SLACK_LIMITS = 1e-6, 0.01  # of all the variance
_MOST_COMPARED = 256  # nodes
_TOO_MANY = 0.25  # of a layer's nodes
_NEARLY_PERFECT = 0.01


class _Layer(NamedTuple):
    shares: Floats
    centred: Floats
    saturated: Mask
    spare: Mask

    @property
    def idle(self) -> Mask:
        return ~(self.centred >= _IDLE * 100 / len(self.shares))

    @property
    def weak(self) -> Mask:
        weak: Mask = self.spare | self.idle
        return weak


@analysis("Node analyzer", "Network", 1, "layers")
def nodes(snapshot: Snapshot, *, member: Which = 1) -> Result:
    """Show each hidden node's share of the signal that its layer sends on.

    A node's signal is the sum, over training rows and outgoing weights, of the size of weight times activation. With
    the activation's mean removed, a saturated node, which sends the same signal for every row, drops to nothing.
    A node is weak if it sends little, or if the others can stand in for it. Many weak nodes mean that the layer is
    too large. If all are strong, more might help.

    Parameters
    ----------
    member : int
        Which network, from 1, where the run has several.

    Returns
    -------
    Result
        The table is indexed by layer and node, from 1, with the columns ``share`` and ``centred_share`` (percent),
        ``saturated`` and ``weak``. The values are ``verdicts`` ("too_large", "too_small", "about_right" or "silent",
        one a layer), ``weak`` (a count for each layer) and ``hidden`` (the sizes without the weak nodes).
    """
    shown, network, opening, controls = member_shown(snapshot, member)
    region, hidden = region_of(snapshot), network.sizes[1:-1]
    rows = region.rows[shown.parts[region.rows] == TRAIN]
    sample = rows[: max(int(_WORK / sum(network.sizes)), _FEWEST_ROWS)]
    judged = sampled(snapshot.rows(tuning_part(snapshot)), len(sample))[0]
    scores = snapshot.problem.score(snapshot.outputs_at(judged), judged)
    unexplained = np.nan_to_num(1 - scores.get("r2", scores.get("accuracy", 0)))
    slack = float(np.clip(_SLACK * unexplained, *_SLACK_LIMITS))
    layers = _layers(network, shown.weights, walk(snapshot.problem.preparation, region.values[sample]), slack)
    table = pd.DataFrame(
        [
            (number, node, *cells)
            for number, layer in enumerate(layers, 1)
            for node, cells in enumerate(zip(layer.shares, layer.centred, layer.saturated, layer.weak, strict=True), 1)
        ],
        columns=["layer", "node", "share", "centred_share", "saturated", "weak"],
    ).set_index(["layer", "node"])
    if not layers:
        reading = f"{opening}This model has no hidden layer, so there are no nodes to weigh."
        empty = Chart("Hidden nodes", [], note=reading, width=2)
        return Result(table, {"verdicts": [], "weak": [], "hidden": ()}, reading, [empty], controls)
    verdicts = [_verdict(layer, unexplained < _NEARLY_PERFECT) for layer in layers]
    smaller = tuple(
        max(int((~layer.weak).sum()), 1) if verdict == "too_large" else size
        for layer, verdict, size in zip(layers, verdicts, hidden, strict=True)
    )
    names = ["the hidden layer"] if len(layers) == 1 else [f"hidden layer {n + 1}" for n in range(len(layers))]
    reading = opening + " ".join(map(_sentence, names, layers, verdicts))
    if shown.kept.epoch == 0:
        reading = f"{opening}These are the random initial weights, so the shares say nothing yet of the size needed."
    if len(sample) < len(rows):
        reading += f" From a sample of {len(sample):,} of {len(rows):,} training rows."
    actions = []
    if smaller != hidden and shown.kept.epoch:
        label = f"Retrain with {'-'.join(map(str, smaller))} node{'s' * (smaller != (1,))}"
        actions.append(Action(label, "retrain", {"hidden": smaller}, "Train anew without the weak nodes."))
    values = {"verdicts": verdicts, "weak": [int(layer.weak.sum()) for layer in layers], "hidden": smaller}
    return Result(table, values, reading, list(map(_chart, names, layers)), controls, actions)


def _layers(network: Multilayer, weights: Floats, signal: Floats, slack: float) -> list[_Layer]:
    matrices, layers = network.layers(weights.astype(float)), []
    for incoming, outgoing, transfer in zip(matrices, matrices[1:], network.transfers, strict=False):
        signal = Activation(transfer)(Affine(incoming.links, incoming.whole[-1])(signal))
        varying, reach = signal - signal.mean(axis=0), np.abs(outgoing.links).sum(axis=1)
        sent, centred = reach * np.abs(signal).sum(axis=0), reach * np.abs(varying).sum(axis=0)
        centred[centred < 1e-12 * len(signal)] = 0
        shares, spare = (100 * sent / sent.sum(), 100 * centred / centred.sum()), _spare(varying, outgoing.links, slack)
        at_an_end = np.abs(signal.mean(axis=0)[:, None] - TRANSFERS[transfer].limits).min(axis=1) < _SATURATED
        layers.append(_Layer(*shares, at_an_end & (signal.std(axis=0) < _SATURATED), spare))
    return layers


def _spare(varying: Floats, links: Floats, slack: float) -> Mask:
    """Tell which nodes the others can stand in for, at the cost of a `slack` share of the variance sent on.

    Nodes go one at a time, each time the one whose loss least squares can best make up.
    """
    spare = np.zeros(len(links), bool)
    covariance = varying.T @ varying / len(varying)
    if len(links) > min(_MOST_COMPARED, len(varying) / 2) or not covariance.any():
        return spare
    allowed = slack * np.sum(links * (covariance @ links))
    inverse = np.linalg.inv(covariance + 1e-10 * covariance.trace() * np.eye(len(links)))
    for _ in range(len(links) - 1):
        costs = np.where(spare, np.inf, np.square(links).sum(axis=1) / inverse.diagonal())
        node = int(costs.argmin())
        if not (allowed := allowed - costs[node]) >= 0:
            break
        spare[node], takeover = True, inverse[:, node] / inverse[node, node]
        links, inverse = links - np.outer(takeover, links[node]), inverse - np.outer(takeover, inverse[node])
    return spare


def _verdict(layer: _Layer, fits: bool) -> str:
    if np.isnan(layer.centred).any():
        return "silent"
    if layer.weak.mean() >= _TOO_MANY:
        return "too_large"
    strong = layer.centred.min() >= _STRONG * 100 / len(layer.shares) and not layer.weak.any()
    return "too_small" if strong and not fits else "about_right"


def _sentence(name: str, layer: _Layer, verdict: str) -> str:
    size, weak, idle = len(layer.shares), int(layer.weak.sum()), int(layer.idle.sum())
    if verdict == "silent":
        return f"No node of {name} sends on a signal that varies from row to row."
    if size == 1:
        sentence = f"The one node of {name} carries all its signal"
    elif not weak:
        ends = " to ".join(percent(share / 100) for share in (layer.centred.min(), layer.centred.max()))
        sentence = f"All {size} nodes of {name} are in use, each with {ends} of the varying signal"
    else:
        share = f"only {percent(layer.centred[layer.idle].sum() / 100)}".replace("only <", "under ")
        ways = [f"{idle} send{'s' * (idle == 1)} {share} of the varying signal"] * bool(idle)
        ways += [f"the rest can stand in for {weak - idle}{' more' * bool(idle)}"] * (weak > idle)
        sentence = f"Of the {size} nodes of {name}, {' and '.join(ways)}"
    endings = {
        "too_large": f"It looks too large, and {max(size - weak, 1)} may do.",
        "too_small": "It may be too small; the diagnosis tests whether more nodes help.",
        "about_right": "Its size looks about right.",
    }
    stuck = int(layer.saturated.sum())
    return (
        f"{sentence}. "
        + f"{stuck} {'is' if stuck == 1 else 'are'} saturated or switched off. " * bool(stuck)
        + endings[verdict]
    )


def _chart(name: str, layer: _Layer) -> Chart:
    places = np.arange(1, len(layer.shares) + 1)
    marks = [Bars(places, layer.shares, 0, "signal"), Bars(places, layer.centred, 1, "with its mean removed")]
    even = Rule(y=100 / len(places), label="an even share")
    title = f"Share of the signal from {name}"
    return Chart(
        title, [*marks, even], Axis("node", integers=True, limits=(0.4, len(places) + 0.6)), Axis("share (%)"), width=2
    )
