"""What a release saved opens in every later one, and gives the answers that it gave then."""

import json
import pickle
from pathlib import Path

import pytest
from sklearn.base import clone

import fastsent

from .make import LABELS, TEXTS, answers, matrix

# scikit-learn warns of any pickle from another version of its own; the estimators hold nothing of its making.
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


def each(pattern):
    paths = sorted(Path(__file__).parent.glob(f"*/{pattern}"))
    assert paths
    return pytest.mark.parametrize("path", paths, ids=lambda path: f"{path.parent.name}/{path.stem}")


def recorded(path):
    return json.loads(path.with_name("answers.json").read_text())[path.stem]


def assert_holds(now, then, place="answers"):
    """A dict may have gained keys, and floats may be added up in another order."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert_holds(now[key], value, f"{place}.{key}")
    elif isinstance(then, list):
        assert len(now) == len(then), place
        for number, pair in enumerate(zip(now, then, strict=True)):
            assert_holds(*pair, f"{place}[{number}]")
    elif isinstance(then, float):
        assert now == pytest.approx(then, rel=1e-5, abs=1e-5), place
    else:
        assert (now, type(now)) == (then, type(then)), place


@each("*.model")
def test_a_model_file_scores_as_it_did_even_when_saved_again(path, tmp_path):
    model = fastsent.load(path)
    model.save(tmp_path / "again.model")
    for opened in model, fastsent.load(tmp_path / "again.model"), pickle.loads(pickle.dumps(model)):
        assert_holds(answers(opened), recorded(path)["model"])


@each("*.pickle")
def test_a_pickle_answers_as_it_did_even_when_pickled_again(path):
    thing = pickle.loads(path.read_bytes())
    again = pickle.loads(pickle.dumps(thing))
    assert_holds(answers(thing), recorded(path))
    assert_holds(answers(again), recorded(path))


@each("classifier-*.pickle")
def test_an_old_classifier_can_be_cloned_and_trained(path):
    assert clone(pickle.loads(path.read_bytes())).fit(TEXTS, LABELS).score(TEXTS, LABELS) > 0.9


@each("nbsvm-unfitted.pickle")
def test_an_old_nbsvm_trains_as_a_new_one(path):
    old, new = pickle.loads(path.read_bytes()), fastsent.NBSVM(beta=0.5)
    assert (old.fit(*matrix()).coef_ == new.fit(*matrix()).coef_).all()


@each("result.json")
def test_a_result_file_keeps_its_keys_and_their_meaning(path, tmp_path):
    pickle.loads(path.with_suffix(".pickle").read_bytes()).to_json(tmp_path / "now.json")
    assert_holds(json.loads((tmp_path / "now.json").read_text()), json.loads(path.read_text()))
