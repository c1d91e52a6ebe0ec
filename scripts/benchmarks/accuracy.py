"""Auto's test error on each CSV or ARFF table in a folder, whose last column is the target.

The error is the share of wrong rows, or the RMSE over the target's standard deviation, in three
folds. accuracy.csv names public tables, where they come from, and the peers' errors on these folds.
"""

import argparse
import csv
import random
import statistics
from dataclasses import replace
from pathlib import Path

import numpy as np

from mlpgui.data.reading.reader import read_table
from mlpgui.evaluation.plans import TestPlan
from mlpgui.evaluation.search import search
from mlpgui.experiment.data import Data
from mlpgui.training.recipe import Recipe
from mlpgui.training.settings import Settings
from mlpgui.training.settings.resolving import design_network
from mlpgui.training.trainer import Trainer

FOLDS, SEED, FLOOR = 3, 7, 0.01
PEERS = ("weka", "boosted-trees", "scikit-learn", "realmlp-s", "lightgbm", "catboost")


def trained(table, seconds):
    problem, settings = Data.made(table).problem, Settings()
    network = design_network(problem, settings)
    if seconds:
        best = search(problem, settings, TestPlan(), seconds).best
        network, settings = best.network, best.settings
    return Trainer(Recipe(problem, network, settings)).run().model


def error_on(path, most_rows, seconds):
    table = read_table(path).table
    target = table.columns[-1]
    rows = np.flatnonzero(~target.missing).tolist()
    random.Random(SEED).shuffle(rows)
    rows, misses = np.array(rows[:most_rows]), []
    for fold in range(FOLDS):
        learnt, tested = np.delete(rows, np.s_[fold::FOLDS]), rows[fold::FOLDS]
        part = replace(table, columns=tuple(column.take(learnt) for column in table.columns))
        model = trained(part, seconds)
        answers, truth = model.predict(table, tested), target.values[tested]
        if model.classes:
            said = np.array(model.classes)[model.decide(answers)]
            wanted = np.array(target.labels)[truth] if target.has_labels else truth
            misses.extend(said.astype(wanted.dtype) != wanted)
        else:
            misses.extend((answers[:, 0] - truth) / target.values[rows].std())
    mean_square = np.mean(np.square(misses, dtype=float))
    return mean_square if model.classes else mean_square**0.5


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--search", type=float, metavar="SECONDS", help="score the search instead")
    args = parser.parse_args()
    with Path(__file__).with_suffix(".csv").open(encoding="utf-8") as file:
        known = {row["table"]: row for row in csv.DictReader(file)}
    ratios = {}
    for path in sorted([*args.folder.glob("*.arff"), *args.folder.glob("*.csv")]):
        about = known.get(path.stem, {})
        errors = {peer: float(about[peer]) for peer in PEERS if about.get(peer)}
        errors["mlpgui"] = error_on(path, int(about.get("rows") or 0) or None, args.search)
        print(f"{path.stem:30}", *(f"{who} {e:.3f}" for who, e in errors.items()), flush=True)
        (first, yardstick), *others = errors.items()
        for who, error in others:
            ratios.setdefault((who, first), []).append((error + FLOOR) / (yardstick + FLOOR))
    for (who, first), values in ratios.items():
        print(f"{who}: {statistics.geometric_mean(values):.3f} of {first}, on {len(values)} tables")


if __name__ == "__main__":
    main()
