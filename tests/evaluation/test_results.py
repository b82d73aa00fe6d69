import csv
import json
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV

import fastsent
from fastsent import Classifier, compare, compare_all, evaluate

from .reviews import reviews

QUICK = Classifier(calibration=None)
TEXTS, LABELS = reviews(150, 3)
LABELS[1:60:3] = ["c0"] * 20  # 70, 30 and 50 texts
GRID = {"C": [0.001, 1.0], "ngram_range": [(1, 1), (2, 2)]}


def cross_validate(estimator=QUICK, labels=LABELS, **options):
    return fastsent.cross_validate(
        estimator, TEXTS, labels, **{"folds": 5, "repeats": 2, "n_jobs": 1, **options}
    )


@pytest.fixture(scope="module")
def result():
    return cross_validate(grid={"C": [0.001, 1.0]}, inner_folds=2)


def test_the_figures_are_scikit_learn_s_on_the_out_of_fold_predictions(result):
    true, predicted = LABELS * 2, result.predictions.ravel().tolist()
    assert result.confusion.tolist() == metrics.confusion_matrix(true, predicted).tolist()
    assert result.accuracy == pytest.approx(metrics.accuracy_score(true, predicted))
    for average, found in result.averages.items():
        expected = metrics.precision_recall_fscore_support(true, predicted, average=average, zero_division=0)
        assert list(found.values()) == pytest.approx(expected[:3])
    recalls = [row["recall"] for row in result.per_class.values()]
    assert recalls == pytest.approx(metrics.recall_score(true, predicted, average=None))
    assert [row["texts"] for row in result.per_class.values()] == [70, 30, 50]
    tested = result.folds[1] == 3
    assert result.scores[1, 3] == np.mean(result.predictions[1, tested] == result.labels[tested])
    assert result.std == pytest.approx(stats.tstd(result.scores.ravel()))


def test_the_baselines_are_those_of_dummy_classifiers(result):
    dummy = cross_validate(DummyClassifier())
    assert result.baselines["majority"]["accuracy"] == pytest.approx(dummy.accuracy) == 70 / 150
    assert result.baselines["majority"]["macro_f1"] == pytest.approx(dummy.averages["macro"]["f1"])
    f1 = np.mean([stats.hmean([size / 150, 1 / 3]) for size in (70, 30, 50)])
    assert list(result.baselines["random"].values()) == pytest.approx([1 / 3, 1 / 3, 1 / 3, f1])


def test_mistakes_come_most_confident_first(result):
    rows = result.mistakes(1000)
    assert sorted(rows) == np.flatnonzero(result.predictions[0] != result.labels).tolist()
    assert (np.diff(result.margins[0, rows]) <= 0).all()
    assert result.mistakes(3).tolist() == rows[:3].tolist()


def test_it_prints_as_tables(result):
    lines = [" ".join(line.split()) for line in str(result).splitlines()]
    assert lines[0].startswith(f"accuracy {100 * result.mean:.2f}% over 2 × 5 folds of 150 texts")
    assert "majority baseline 46.67 15.56 33.33 21.21" in lines
    assert "c1 {} {} {}".format(*result.confusion[1]) in lines
    assert any(line.startswith("C=1.0 ") for line in lines)


def test_many_classes_print_the_commonest_confusions():
    result = fastsent.cross_validate(QUICK, *reviews(150, 15), folds=2, repeats=1, n_jobs=1)
    errors = result.confusion - np.diag(np.diag(result.confusion))
    pair, count = result.tables()["Confusion"][1]
    true, predicted = (result.classes.tolist().index(name) for name in pair.split(" → "))
    assert int(count) == errors[true, predicted] == errors.max()


def test_exports_hold_the_figures_and_labels_stay_text(tmp_path):
    names = {"c0": "=1+1", "c1": "\x1b[2J", "c2": "loš;@A1\ud800"}
    result = cross_validate(labels=[names[label] for label in LABELS], grid={"ngram_range": [(1, 2)]})
    assert "\x1b" not in str(result).encode().decode()
    result.to_json(tmp_path / "a.json")
    saved = json.loads((tmp_path / "a.json").read_text())
    assert saved["scores"] == result.scores.tolist()
    assert saved["predictions"] == result.predictions.tolist()
    assert saved["chosen"][1][4] == {"ngram_range": [1, 2]}
    result.to_csv(tmp_path / "a.csv")
    with open(tmp_path / "a.csv", encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    assert "f1 =1+1" in header
    assert not any(cell.startswith(("=", "@")) for row in [header, *rows] for cell in row)
    assert [float(row[header.index("accuracy")]) for row in rows] == pytest.approx(result.scores.ravel())


def test_a_fixed_split_scores_as_fit_and_predict_do(tmp_path):
    train, test = (TEXTS[:100], LABELS[:100]), (TEXTS[95:], LABELS[95:])
    fitted = Classifier().fit(*train)
    fitted.save(tmp_path / "a.model")
    result = evaluate(Classifier(), train=train, test=test)
    assert result.predictions[0].tolist() == fitted.predict(test[0]).tolist()
    low, high = stats.binomtest(round(55 * result.mean), 55).proportion_ci(method="wilson")
    assert f"55 test texts (95% interval {100 * low:.2f} to {100 * high:.2f}); 5 of them also" in str(result)
    assert json.dumps(result.to_dict(), allow_nan=False).count('"std": null') == 1
    loss = metrics.log_loss(test[1], fitted.predict_proba(test[0]))
    for trained in (fitted, fitted.model_, tmp_path / "a.model"):
        assert evaluate(trained, test=test).mean == result.mean == fitted.score(*test)
        assert evaluate(trained, test=test, scoring="neg_log_loss").mean == pytest.approx(-loss)


def test_the_majority_is_that_of_the_training_texts():
    result = evaluate(QUICK, train=(TEXTS, LABELS), test=(["a", "b", "c", "d"], ["c1", "c1", "c1", "c0"]))
    assert result.baselines["majority"]["accuracy"] == 0.25


@pytest.mark.parametrize("has_dev", [False, True])
def test_a_fixed_split_chooses_as_a_grid_search_does(has_dev):
    train, dev, test = ((TEXTS[a:b], LABELS[a:b]) for a, b in [(0, 90), (90, 120), (120, 150)])
    result = evaluate(QUICK, train=train, dev=dev if has_dev else None, test=test, grid=GRID, n_jobs=1)
    plain = GridSearchCV(
        QUICK, GRID, cv=[(np.arange(90), np.arange(90, 120))] if has_dev else fastsent.Folds(5)
    )
    best = plain.fit(*((TEXTS[:120], LABELS[:120]) if has_dev else train)).best_params_
    assert result.chosen == [[best]]
    assert result.mean == Classifier(calibration=None, **best).fit(*train).score(*test)


def test_a_fixed_split_takes_matrices():
    matrix = CountVectorizer().fit_transform(TEXTS)
    train, test = (matrix[:100], LABELS[:100]), (matrix[100:], LABELS[100:])
    assert evaluate(fastsent.NBSVM(), train=train, test=test).mean == fastsent.NBSVM().fit(*train).score(
        *test
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"test": (TEXTS, LABELS)}, "not trained"),
        ({"test": (TEXTS, LABELS), "grid": GRID}, "need train="),
        ({"train": (TEXTS, LABELS), "test": (["a", "b"], ["c0", "C1"])}, "test has the label 'C1'"),
        ({"train": (TEXTS, LABELS), "test": (["a", "b"], ["c0"])}, "2 texts and 1 labels"),
        ({"train": (TEXTS, LABELS), "test": ([], [])}, "0 texts"),
        ({"train": (TEXTS, LABELS), "test": ["a", "b"]}, "must be a pair"),
    ],
)
def test_a_wrong_split_is_named(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        evaluate(QUICK, **arguments)


def test_the_corrected_t_test_is_the_paired_one_with_a_wider_variance(result):
    other = cross_validate(Classifier("mnb", calibration=None))
    found, plain = compare(result, other), stats.ttest_rel(result.scores.ravel(), other.scores.ravel())
    assert found.difference == pytest.approx(result.mean - other.mean)
    assert found.t == pytest.approx(plain.statistic / np.sqrt(1 + 10 * 30 / 120))
    assert found.p_value == pytest.approx(2 * stats.t.sf(abs(found.t), 9))
    assert found.interval == pytest.approx(
        stats.t.interval(0.95, 9, found.difference, found.difference / found.t)
    )
    assert (compare(other, result).t, compare(other, result).p_value) == (-found.t, found.p_value)


def test_without_variance_p_is_1_or_0(result):
    same, better = compare(result, result), compare(replace(result, scores=result.scores + 0.1), result)
    assert (same.t, same.p_value, same.marks, same.interval) == (0, 1, "", (0, 0))
    assert (better.t, better.p_value, better.marks) == (np.inf, 0, "**")
    assert [replace(same, p_value=p).marks for p in (0.05, 0.049, 0.01, 0.009)] == ["", "*", "*", "**"]


@pytest.mark.parametrize(
    "change",
    [
        {"random_state": 1},
        {"folds": 2, "repeats": 5},
        {"groups": np.arange(150) // 2},
        {"scoring": "f1_macro"},
    ],
)
def test_results_that_are_not_paired_are_refused(result, change):
    with pytest.raises(ValueError, match=r"different folds|one scoring"):
        compare(result, cross_validate(**change))


def test_holm_s_correction(result):
    noise = np.tile([0.01, -0.01], 5).reshape(2, 5)
    gains = {"a": 0.02, "b": 0.0195, "c": 0.005}
    results = {name: replace(result, scores=result.scores + gain + noise) for name, gain in gains.items()}
    a, b, c = (compare(other, result).p_value for other in results.values())
    assert a < b < 1.5 * a < c
    found = compare_all({**results, "base": result}, against="base")
    assert list(found) == [("a", "base"), ("b", "base"), ("c", "base")]
    assert [comparison.p_value for comparison in found.values()] == pytest.approx([3 * a, 3 * a, c])
    assert len(compare_all({**results, "base": result})) == 6


def test_one_test_set_is_compared_text_by_text():
    split = {"train": (TEXTS[:90], LABELS[:90]), "test": (TEXTS[90:], LABELS[90:])}
    a, b = evaluate(QUICK, **split), evaluate(DummyClassifier(), **split)
    expected = stats.ttest_rel(*((r.predictions[0] == r.labels) * 1.0 for r in (a, b)))
    assert (compare(a, b).t, compare(a, b).p_value) == pytest.approx(tuple(expected))


def test_scores_that_are_only_rounded_apart_are_equal(result):
    scores = result.scores.copy()
    scores[0, 0] += 4e-15
    assert compare(replace(result, scores=scores), result).p_value == 1


def test_unnamed_scorers_are_told_apart():
    pairs = [map(metrics.get_scorer, ["accuracy", "f1_macro"]), [lambda *_: 0.5, lambda *_: 0.25]]
    for pair in pairs:
        with pytest.raises(ValueError, match="one scoring"):
            compare(*(cross_validate(DummyClassifier(), scoring=scoring) for scoring in pair))


def test_a_class_that_no_test_text_has_is_not_averaged():
    texts = ["Superb!"] * 10 + ["Awful."] * 9 + ["Voz polazi u osam."]
    found = evaluate("default", test=(texts, ["positive"] * 10 + ["negative"] * 10), scoring="f1_macro")
    assert found.predictions[0, -1] == "neutral"
    assert found.mean == found.averages["macro"]["f1"] == pytest.approx((1 + 18 / 19) / 2)
    assert found.baselines["random"]["macro_recall"] == pytest.approx(1 / 3)


@pytest.mark.parametrize("measure", ["precision", "recall", "f1"])
def test_one_class_can_be_scored_whatever_its_label(measure):
    labels = [{"c0": 1.5, "c1": 3.0, "c2": 4.5}[label] for label in LABELS]
    split = {"train": (TEXTS[:90], labels[:90]), "test": (TEXTS[90:], labels[90:])}
    found = evaluate(QUICK, **split, scoring=f"{measure}:4.5")
    expected = getattr(metrics, f"{measure}_score")(found.labels == 4.5, found.predictions[0] == 4.5)
    assert 0 < found.mean == pytest.approx(expected)
    assert evaluate(QUICK, **split, scoring=f"{measure}_macro").mean == found.averages["macro"][measure]
    with pytest.raises(ValueError, match="does not suit these labels"):
        evaluate(QUICK, **split, scoring="matthews_corrcoef")


def test_f_scores_on_one_test_set_are_compared_by_the_jackknife():
    split = {"train": (TEXTS[:90], LABELS[:90]), "test": (TEXTS[90:], LABELS[90:]), "scoring": "f1_macro"}
    a, b = evaluate(QUICK, **split), evaluate(DummyClassifier(strategy="uniform"), **split)

    def without(result, row):
        return metrics.f1_score(
            *(np.delete(x, row) for x in (result.labels, result.predictions[0])), average="macro"
        )

    differences = np.array([without(a, row) - without(b, row) for row in range(60)])
    assert compare(a, b).t == pytest.approx((a.mean - b.mean) / np.sqrt(59 * differences.var()))


def test_results_on_different_texts_are_compared_only_if_said_to_be_paired():
    fitted, other = Classifier(calibration=None).fit(TEXTS, LABELS), reviews(150, 3, seed=1)[0]
    a, b, shouted = (
        evaluate(fitted, test=(texts, LABELS)) for texts in (TEXTS, other, map(str.upper, TEXTS))
    )
    folded = [
        fastsent.cross_validate(QUICK, texts, LABELS, folds=2, repeats=1, n_jobs=1)
        for texts in (TEXTS, other)
    ]
    one_changed = evaluate(fitted, test=([*TEXTS[:-1], other[0]], LABELS))
    for pair in ((a, b), (a, one_changed), folded):
        with pytest.raises(ValueError, match=r"different texts.*paired=True"):
            compare(*pair)
        with pytest.raises(ValueError, match="different texts"):
            fastsent.summarise(dict(zip("ab", pair, strict=True)))
    assert compare(a, b, paired=True).difference == a.mean - b.mean
    assert compare_all({"a": a, "b": b}, paired=True)["a", "b"].p_value < 0.01
    assert compare(a, shouted).p_value == 1


def test_a_fixed_split_names_the_near_copies_of_training_texts():
    texts = [f"RT @ana: {TEXTS[3]}", TEXTS[120], TEXTS[7], f"{TEXTS[9]} zebra", TEXTS[121]]
    labels = [LABELS[row] for row in (3, 120, 7, 9, 121)]
    result = evaluate(QUICK, train=(TEXTS[:100], LABELS[:100]), test=(texts, labels))
    assert (result.copies.tolist(), result.n_seen, result.n_near_copies) == ([[0, 3], [2, 7], [3, 9]], 3, 2)
    assert "3 of them also occur in training (2 as near-copies)" in result.headline()
    fresh = 100 * np.mean((result.predictions[0] == result.labels)[[1, 4]])
    assert f"On the other 2 test texts, accuracy is {fresh:.2f}%" in str(result)
