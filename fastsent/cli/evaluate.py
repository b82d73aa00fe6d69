"""Measure how well a classifier labels new texts, beside the majority and random baselines.

By default the input is cross-validated. With --test it is the training set of a fixed split,
and with --model it is the test set of a model that is already trained.

examples:
  fastsent evaluate reviews.csv --report out.html
  fastsent evaluate reviews.csv --compare svm --compare mnb --group film
  fastsent evaluate reviews.csv --preset serbmr-2c --grid paper --checkpoint run.jsonl
  fastsent evaluate train.csv --dev dev.csv --test test.csv --grid C=0.1,1,10
  fastsent evaluate test.csv --model my.model
"""

import argparse
from typing import Any

import fastsent

from .._atomic import write_json
from .._outputs import check_outputs
from ..data import Labelled, output_format, unique_names, write_table
from . import _evaluation as shared
from ._classifier import _setting, add_classifier, make_classifier, named_settings
from ._options import add_input

_ALGORITHMS = ("nbsvm", "nblr", "svm", "lr", "mnb")
_BASELINES = {"majority": "most_frequent", "random": "uniform"}
Results = dict[str, "fastsent.Result"]


def configure(parser: argparse.ArgumentParser) -> None:
    add_input(parser)
    add_classifier(parser)
    group = shared.add_protocol(parser, folds=10, repeats=10)
    group.add_argument("--inner-folds", type=int, metavar="N", help="for choosing from --grid (default: 5)")
    group.add_argument(
        "--checkpoint", metavar="FILE", help="keeps finished folds, so that a stopped run resumes"
    )
    group.add_argument("--test", metavar="FILE", help="train on the input, and test on this")
    group.add_argument("--dev", metavar="FILE", help="with --test, choose from --grid on this")
    group.add_argument(
        "-m", "--model", metavar="NAME", help="test this model file, 'default' or 'open' on the input"
    )
    group.add_argument(
        "--compare",
        action="append",
        default=[],
        metavar="SYSTEM",
        help="also test an algorithm, a preset, a change NAME=VALUE, majority or random; with --model, a model; "
        "may be repeated",
    )
    group = shared.add_reports(parser)
    group.add_argument("--csv", metavar="FILE", help="a row of figures for each fold of each system")
    group.add_argument(
        "--predictions", metavar="FILE", help="the tested records, with the first repeat's labels"
    )


def _systems(args: argparse.Namespace) -> dict[str, Any]:
    from sklearn.dummy import DummyClassifier

    first, named = make_classifier(args), named_settings(args)
    systems: dict[str, Any] = {
        " ".join(filter(None, [args.preset, args.algorithm])) or first.algorithm: first
    }
    for name in args.compare:
        if name in systems:
            raise ValueError(f"--compare {name} is already among the systems")
        if name in _BASELINES:
            systems[name] = DummyClassifier(strategy=_BASELINES[name])
        elif "=" in name or name in _ALGORITHMS:
            named |= (change := dict([_setting(name)]) if "=" in name else {"algorithm": name})
            systems[name] = make_classifier(args).set_params(**change)
        else:
            try:
                systems[name] = fastsent.Classifier.preset(name)
            except ValueError as error:
                choices = ", ".join([*_ALGORITHMS, *_BASELINES])
                raise ValueError(f"--compare takes {choices}, NAME=VALUE or a preset: {error}") from None
    for name in named.keys() & (shared.merged(args.grid) or {}):
        raise ValueError(
            f"{name} is in --grid, which would replace the value that it is also given; drop one"
        )
    for name in systems.keys() - _BASELINES:  # a wrong value is found before the first system's run
        systems[name].check_parameters()
    return systems


def _options_for(name: str, options: dict[str, Any]) -> dict[str, Any]:
    return options | {"grid": None} if name in _BASELINES else options


def _test_models(args: argparse.Namespace) -> tuple[Results, Labelled]:
    training = "preset algorithm language set grid group folds repeats inner_folds checkpoint test dev"
    shared.refuse(args, training, "does not go with --model, which is already trained")
    models = {name: fastsent.load(name) for name in [args.model, *args.compare]}
    data, results = shared.read(args.input, args), {}
    for name, model in models.items():
        test = shared.as_known(args.input[0], data, model.classes)
        results[name] = fastsent.evaluate(model, test=test, scoring=args.scoring, n_jobs=args.jobs)
    return results, data


def _test_split(args: argparse.Namespace) -> tuple[Results, Labelled]:
    shared.refuse(args, "folds repeats checkpoint", "is for cross-validation, and does not go with --test")
    if args.dev is not None or not args.grid:
        shared.refuse(
            args, "inner_folds group", "goes with --test only to choose from a --grid without --dev"
        )
    systems, data, tested = _systems(args), shared.read(args.input, args), shared.read(args.test, args)
    options = shared.protocol(args, data) | shared.given(args, "inner_folds")
    options |= {"train": (data.texts, data.labels), "test": shared.as_known(args.test, tested, data.labels)}
    if args.dev is not None:
        options["dev"] = shared.as_known(args.dev, shared.read(args.dev, args), data.labels)
    results = {
        name: fastsent.evaluate(system, **_options_for(name, options)) for name, system in systems.items()
    }
    return results, tested


def _cross_validate(args: argparse.Namespace) -> tuple[Results, Labelled]:
    shared.refuse(args, "dev", "needs --test")
    systems, data, results = _systems(args), shared.read(args.input, args), {}
    options = shared.protocol(args, data) | shared.given(args, "folds", "repeats", "inner_folds")
    for (name, system), path in zip(systems.items(), _checkpoints(args), strict=True):
        results[name] = fastsent.cross_validate(
            system, data.texts, data.labels, checkpoint=path, **_options_for(name, options)
        )
    return results, data


def _checkpoints(args: argparse.Namespace) -> list[str | None]:
    return [
        args.checkpoint,
        *(args.checkpoint and f"{args.checkpoint}.{i + 2}" for i in range(len(args.compare))),
    ]


def _predictions(results: Results, data: Labelled) -> Any:
    first, table = next(iter(results.values())), data.table
    columns = {} if first.is_fixed_split else {"fold": first.folds[0] + 1}
    for name, result in results.items():
        suffix = f" {name}" * (len(results) > 1)
        columns |= {f"predicted{suffix}": result.predictions[0], f"margin{suffix}": result.margins[0]}
    for name, values in zip(unique_names(columns, table.column_names), columns.values(), strict=True):
        table = table.append_column(name, [values.tolist() if values.dtype == object else values])
    return table


def run(args: argparse.Namespace) -> None:
    inputs = [args.input, args.test, args.dev, args.model, *(args.compare if args.model else [])]
    check_outputs(inputs, [args.report, args.json, args.csv, args.predictions, *_checkpoints(args)])
    if args.predictions:
        output_format(args.predictions)
    if not args.grid:
        shared.refuse(args, "dev inner_folds", "serves to choose from a --grid, and none is given")
    work = _test_models if args.model is not None else _cross_validate if args.test is None else _test_split
    results, tested = work(args)
    try:  # the files are still written when the reader of a pipe has gone
        print(fastsent.summarise(results), flush=True)
    finally:
        if args.json:
            write_json({name: result.to_dict() for name, result in results.items()}, args.json)
        if args.csv:
            rows = [{"system": name, **row} for name, result in results.items() for row in result.fold_rows()]
            names = {name: None for row in rows for name in row}
            write_table({name: [row.get(name) for row in rows] for name in names}, args.csv, format="csv")
        if args.predictions:
            write_table(_predictions(results, tested), args.predictions)
        if args.report:
            title = shared.title("Evaluation", args.test or args.input[0])
            fastsent.write_report(results, args.report, tested.texts, title=title)
