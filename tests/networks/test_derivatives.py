import numpy as np
import pytest
from scipy import special

from nbtrain.networks.initial import initial_weights
from nbtrain.networks.losses import CrossEntropy, Minkowski, Square
from nbtrain.networks.multilayer import Multilayer
from nbtrain.networks.objective import Objective, Rows
from nbtrain.networks.transfers import TRANSFERS

TRUTH = {
    "tanh": np.tanh,
    "sigmoid": special.expit,
    "gaussian": lambda x: np.exp(-(x**2)),
    "sech": lambda x: 1 / np.cosh(x),
    "relu": lambda x: x * (x > 0),
    "linear": lambda x: x,
    "softmax": lambda x: special.softmax(x, axis=0),
}
HIDDEN = [name for name in TRUTH if name != "softmax"]
ENDINGS = [(output, loss) for output in TRUTH for loss in (Square(), Minkowski(1), Minkowski(1.5), Minkowski(3))]
ENDINGS += [("softmax", CrossEntropy(True)), ("sigmoid", CrossEntropy(False))]


def numerical(function, point, step=1e-6):
    return np.array(
        [(function(point + step * e) - function(point - step * e)) / (2 * step) for e in np.eye(len(point))]
    )


def setting(sizes, transfers, loss, weighted=None, rows=9, decay=0.3):
    random = np.random.default_rng(1)
    network = Multilayer(sizes, transfers)
    inputs = np.column_stack([random.standard_normal((rows, sizes[0])), np.ones(rows)])
    weights = None if weighted is None else random.uniform(0.2, 2, (rows, weighted))
    data = Rows(inputs, random.dirichlet(np.ones(sizes[-1]), rows), weights)
    return Objective(network, loss, data, decay), 0.7 * random.standard_normal(network.size)


@pytest.mark.parametrize("name", TRUTH)
def test_transfer_functions_have_their_textbook_values_and_survive_huge_inputs(name):
    net = np.linspace(-30, 30, 24).reshape(3, 8)
    out = np.empty_like(net)
    TRANSFERS[name].apply(net, out)
    np.testing.assert_allclose(out, TRUTH[name](net), atol=1e-15)
    TRANSFERS[name].apply(net * 1e6, out)
    assert np.isfinite(out).all()


@pytest.mark.parametrize("hidden", HIDDEN)
@pytest.mark.parametrize(("output", "loss"), ENDINGS)
def test_gradients_match_finite_differences(hidden, output, loss):
    objective, weights = setting((2, 3, 2, 3), (hidden, hidden, output), loss, weighted=1)
    value, gradient = objective.gradient(weights)
    assert value == pytest.approx(objective.value(weights))
    np.testing.assert_allclose(gradient, numerical(objective.value, weights), rtol=1e-5, atol=1e-6)
    np.testing.assert_allclose(objective.quadratic(weights).gradient, gradient)


def output_curvature(loss, outputs, targets):
    """The second derivative of one row's loss by its outputs, in expectation for cross-entropy."""
    if isinstance(loss, CrossEntropy):
        return 1 / outputs if loss.softmax else 1 / (outputs * (1 - outputs))
    power = getattr(loss, "exponent", 2)
    return power * max(power - 1, 1) * np.abs(outputs - targets) ** (power - 2)


@pytest.mark.parametrize("hidden", HIDDEN)
@pytest.mark.parametrize(("output", "loss"), ENDINGS)
@pytest.mark.parametrize("sizes", [(2, 3, 3), (2, 2, 2, 3)])
def test_hessians_match_numerical_jacobians(hidden, output, loss, sizes):
    objective, weights = setting(sizes, (hidden,) * (len(sizes) - 2) + (output,), loss, weighted=1)
    rows = objective.rows
    jacobian = numerical(lambda w: objective.outputs(w, rows).T.ravel(), weights)
    curvature = rows.weights * output_curvature(loss, objective.outputs(weights, rows).T, rows.targets)
    expected = jacobian * curvature.ravel() @ jacobian.T / rows.targets.size + np.diag(objective.penalty)
    np.testing.assert_allclose(objective.quadratic(weights).hessian, expected, rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("weighted", [None, 1, 2])
def test_sums_over_chunks_batches_and_rows_agree(weighted):
    objective, weights = setting((2, 3, 2), ("tanh", "linear"), Square(), weighted, rows=2100, decay=0)
    random, model = np.random.default_rng(0), objective.quadratic(weights)
    batches = [gradient.copy() for gradient in objective.batch_gradients(weights, 100, random)]
    np.testing.assert_allclose(np.mean(batches, axis=0), model.gradient, atol=1e-12)
    rows = [(errors @ jacobian, jacobian.T @ jacobian) for errors, jacobian in objective.row_jacobians(weights, random)]
    pulls, grams = zip(*rows, strict=True)
    np.testing.assert_allclose(-2 * np.sum(pulls, axis=0) / 4200, model.gradient, atol=1e-12)
    np.testing.assert_allclose(2 * np.sum(grams, axis=0) / 4200, model.hessian, atol=1e-12)


def test_a_missing_target_is_left_out_of_the_mean():
    network = Multilayer((2, 2), ("linear",))
    rows = Rows(np.array([[1.0, 2, 1], [3, 4, 1]]), np.array([[1.0, 0], [5, 6]]), np.array([[1.0, 0], [1, 1]]))
    assert Objective(network, Square(), rows).value(np.eye(3, 2).ravel()) == pytest.approx(8 / 3)


def test_nguyen_widrow_has_its_length_within_each_inputs_range():
    network, low, high = Multilayer((3, 8, 1), ("tanh", "linear")), np.array([-1.0, 0, 5]), np.array([1.0, 4, 6])
    layer = network.layers(initial_weights(network, "nguyen_widrow", low, high, np.random.default_rng(0)))[0]
    length = 0.7 * 8 ** (1 / 3)
    np.testing.assert_allclose(np.linalg.norm(layer.links * ((high - low) / 2)[:, None], axis=0), length)
    assert np.abs((low + high) / 2 @ layer.links + layer.whole[-1]).max() <= length


def test_uniform_weights_fill_their_range():
    network = Multilayer((30, 30, 1), ("tanh", "linear"))
    weights = initial_weights(network, "uniform", np.zeros(30), np.ones(30), np.random.default_rng(0))
    assert 0.49 < np.abs(weights).max() <= 0.5


@pytest.mark.parametrize("sizes", [(7, 16, 1), (8, 17, 2), (2, 3, 1)])
def test_the_kronecker_structure_gives_the_plain_hessian(sizes):
    objective, weights = setting(sizes, ("tanh", "linear"), Square(), weighted=1, rows=2100)
    plain = Objective(objective.network, Minkowski(2), objective.rows, objective.decay)
    np.testing.assert_allclose(objective.quadratic(weights).hessian, plain.quadratic(weights).hessian, atol=1e-12)
