"""`from_sklearn`, against scikit-learn's own fit."""

import copy
import random

import numpy as np
import pytest
from scipy.sparse import csr_matrix
from sklearn.linear_model import Perceptron
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline

from deltastep.engine import InputError, Timeline, from_sklearn

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
WITHIN = 1e-11
X = np.random.RandomState(0).randn(12, 3)
LABELS = np.array(["cat", "dog", "ant"] * 4)


def drawn(seed):
    draw = random.Random(seed)
    numbers = np.random.RandomState(seed)
    rows = draw.choice([6, 12, 18])
    x = numbers.randn(rows, draw.randint(1, 4))
    kind, y = draw.choice(
        [
            (MLPRegressor, numbers.randn(rows)),
            (MLPRegressor, numbers.randn(rows, draw.randint(1, 3))),
            (MLPClassifier, np.resize([7, -1], rows)),
            (MLPClassifier, np.resize(["b", "c", "a"], rows)),
            (MLPClassifier, np.resize([3, 1, 2, 10], rows)),
            (MLPClassifier, np.eye(3)[np.arange(rows) % 3]),
            (MLPClassifier, numbers.randint(2, size=(rows, 2))),
        ]
    )
    batch = draw.choice(["auto", 1, 3, 5, 100])
    model = kind(
        hidden_layer_sizes=[draw.randint(1, 4) for _ in range(draw.randint(0, 2))],
        activation=draw.choice(["identity", "logistic", "tanh", "relu"]),
        solver="sgd",
        alpha=0 if batch == 5 else draw.choice([0, 1e-4, 0.3]),
        batch_size=batch,
        shuffle=batch in ("auto", 100),
        learning_rate_init=draw.choice([0.001, 0.01]),
        momentum=draw.choice([0, 0.5, 0.9]),
        nesterovs_momentum=draw.random() < 0.5,
        max_iter=draw.randint(1, 40),
        tol=draw.choice([1e-4, 1e-2]),
        random_state=seed,
    )
    return model, csr_matrix(x) if draw.random() < 0.2 else x, y


def distance(update, model):
    ours = [*update.weights, *update.biases]
    theirs = [*(matrix.T for matrix in model.coefs_), *model.intercepts_]
    assert list(map(np.shape, ours)) == list(map(np.shape, theirs))
    return max(np.abs(one - other).max() for one, other in zip(ours, theirs, strict=True))


def classifier(**settings):
    return MLPClassifier(**{"hidden_layer_sizes": 3, "solver": "sgd", "random_state": 1} | settings)


@pytest.mark.parametrize("seed", range(40))
def test_the_run_is_that_of_fit_before_it_after_it_and_with_a_warm_start(seed):
    model, x, y = drawn(seed)
    before = from_sklearn(model, x, y)
    assert not hasattr(model, "coefs_")
    model.fit(x, y)
    for scenario in (before, from_sklearn(model, x, y)):
        assert scenario.train.epochs == model.n_iter_
        assert distance(Timeline(scenario)[-1], model) < WITHIN
    further = Timeline(from_sklearn(model, x, y, start="fitted"))
    assert distance(further[0], model) == 0
    warm = Timeline(from_sklearn(model.set_params(warm_start=True), x, y))
    model.fit(x, y)
    assert distance(further[-1], model) < WITHIN
    assert distance(warm[-1], model) < WITHIN


def test_classes_keep_their_names():
    model = classifier(learning_rate_init=0.1).fit(X, LABELS)
    end = Timeline(from_sklearn(model, X, LABELS, test=(X[:4], LABELS[:4])))[-1]
    assert end.classify(X) == model.predict(X).tolist()
    assert end["test_accuracy"] == model.score(X[:4], LABELS[:4])


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (classifier(solver="adam"), "solver='adam'"),
        (classifier(solver="lbfgs"), "solver='lbfgs'"),
        (classifier(learning_rate="adaptive"), "learning_rate='adaptive'"),
        (classifier(early_stopping=True), "early_stopping"),
        (classifier(random_state=None), "random_state=None"),
        (classifier(batch_size=4), "shuffle=True"),
        (classifier(batch_size=5, shuffle=False), "alpha decays the last batch, of 2"),
        (classifier(activation="swish"), "'swish'"),
        (MLPRegressor(loss="poisson", solver="sgd"), "loss='poisson'"),
        (Perceptron(), "Perceptron has no match"),
        (make_pipeline(classifier()), "Pass its last step"),
        (classifier(tol=1).fit(X + 1, LABELS), "start='fitted'"),
        (classifier().partial_fit(X, LABELS, classes=np.unique(LABELS)), "start='fitted'"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_what_has_no_match_is_refused_by_name(model, words):
    with pytest.raises(InputError) as refusal:
        from_sklearn(model, X, LABELS)
    assert words in str(refusal.value)


def test_the_nearest_run_says_how_it_differs():
    model = classifier(solver="adam", max_iter=20)
    scenario = from_sklearn(model, X, LABELS, exact=False)
    assert "solver='adam'" in scenario.about
    assert 0 < distance(Timeline(scenario)[-1], copy.copy(model).fit(X, LABELS)) < 1e-3


def test_the_users_random_numbers_are_left_alone():
    np.random.seed(5)
    from_sklearn(MLPClassifier(3, max_iter=15), X, LABELS, exact=False)
    assert np.random.rand() == np.random.RandomState(5).rand()


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_fit_that_diverges_can_be_looked_at():
    model = MLPRegressor(hidden_layer_sizes=(), solver="sgd", learning_rate_init=1e30, random_state=0)
    timeline = Timeline(from_sklearn(model, X, X[:, 0]))
    assert len(timeline) < 12
    assert timeline.ending == "diverged"
