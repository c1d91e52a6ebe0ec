from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from mlpgui.evaluation.measures import ACCURACY, MEASURES
from mlpgui.evaluation.plans import TestPlan
from mlpgui.experiment.comparing.sweep_table import best_run, sweeps_of, tabulate
from mlpgui.experiment.comparing.sweeping import carry_out_all, sweep_runs
from mlpgui.experiment.comparing.verdicts import Entry, difference, p_text, sentence
from mlpgui.experiment.data import Data
from mlpgui.experiment.design import Design
from mlpgui.experiment.execution import Execution
from mlpgui.experiment.factors import FACTORS, parse_axis, suggested_values, varied
from mlpgui.experiment.naming import short_names, with_name
from mlpgui.experiment.run import Project, Run
from mlpgui.experiment.sweep import Sweep
from mlpgui.storage.project.file import load_project, save_project
from mlpgui.training.settings.presets import PRESETS
from tests.problems import blobs, wave

QUICK = replace(PRESETS["weka"], epochs=15)
DESIGN = Design(Data.made(blobs().table), QUICK, TestPlan("cv", 5))


def swept(design=DESIGN, repeats=1, **values):
    sweep = Sweep(tuple(parse_axis(*axis) for axis in values.items()), repeats)
    runs = sweep_runs(sweep, lambda cell: Run.of(varied(design, cell)))
    return sweep, carry_out_all(runs, baseline=False)


def test_a_cell_has_the_weights_of_the_same_run_by_hand():
    last = swept(rate="0.1 0.2", momentum="0, 0.5")[1][-1]
    design = replace(DESIGN, settings=replace(QUICK, rate=0.2, momentum=0.5))
    by_hand = Execution(Run.of(design), baseline=False).carry_out()
    np.testing.assert_array_equal(last.model.weights, by_hand.model.weights)
    assert last.evaluation.score == by_hand.evaluation.score


def test_seeds_are_seldom_called_different():
    design = Design(Data.made(wave(60).table), QUICK, TestPlan("cv", 10))
    sweep, runs = swept(design, seed=" ".join(map(str, range(20))))
    cells = tabulate(sweep, runs, MEASURES["rmse"]).cells
    pairs = combinations([cell.entry for cell in cells], 2)
    assert np.mean([difference(*pair).p < 0.05 for pair in pairs]) <= 0.05
    assert "worse" not in [cell.verdict for cell in cells]


def test_the_same_folds_again_are_no_new_evidence():
    runs = swept(hidden="0|3", seed="0 1 2")[1]
    first, second = Entry("a", tuple(runs[:3]), ACCURACY), Entry("b", tuple(runs[3:]), ACCURACY)
    assert difference(first, second).folds == 5


def test_runs_on_other_tables_are_not_paired():
    other = replace(DESIGN, data=Data.made(blobs(classes=2).table))
    entries = [Entry("a", tuple(swept(d, seed="0")[1]), ACCURACY) for d in (DESIGN, other)]
    assert "not tested on the same folds" in sentence(*entries)


def test_a_project_keeps_its_sweeps_whole_or_in_part(tmp_path):
    sweep, runs = swept(repeats=2, rate="0.00001 0.3 0.5")
    save_project(Project(DESIGN, tuple(runs[:2] + runs[3:5])), tmp_path / "work.mlpgui")
    ((found, loaded),) = sweeps_of(load_project(tmp_path / "work.mlpgui").runs).items()
    assert found == sweep
    part, whole = (tabulate(sweep, each, ACCURACY) for each in (loaded, runs))
    assert [cell.verdict for cell in part.cells] == ["worse", "best", ""]
    assert part.cells[1].test == whole.cells[1].test
    assert (part.progress, whole.progress) == ("From 4 of 6 runs:", "")


@pytest.mark.parametrize("name", sorted(FACTORS.keys() - {"cv", "fold_seed"}))
def test_each_setting_suggests_values_that_it_takes(name):
    assert len(parse_axis(name, suggested_values(FACTORS[name])).values) > 1


def test_p_is_never_rounded_across_the_level():
    assert [p_text(p) for p in (0.0499, 0.0504, 0.0004)] == ["p = 0.0499", "p = 0.05", "p < 0.001"]


def test_names_show_just_what_differs():
    def names(*changes):
        designs = [varied(DESIGN, change) for change in changes]
        return list(short_names(with_name(Run.of(design)) for design in designs).values())

    assert names({}) == ["4 · Weka · epochs 15"]
    assert names({}, {"rate": 0.05}) == ["rate 0.3", "rate 0.05"]
    assert names({"seed": 1}, {"hidden": "2,4"}) == ["hidden 4 · seed 1", "hidden 2,4 · seed 0"]
    assert names({"preset": "auto", "hidden": "4"}, {"epochs": 500}) == ["Auto", "Weka"]
    # The start of its usual name is a name like any other.
    mine = Run.of(DESIGN, "4")
    assert short_names([mine, Run.of(varied(DESIGN, {"seed": 3}))])[mine.id] == "4"


def test_a_cell_that_was_tested_on_other_rows_cannot_win():
    design = replace(DESIGN, test_plan=TestPlan())
    sweep, runs = swept(design, preset="fitting weka textbook", epochs="1")
    lucky = runs[0].evaluation
    flawless = replace(lucky.predictions, answers=np.eye(3)[lucky.predictions.truth])
    runs[0] = replace(runs[0], evaluation=replace(lucky, predictions=flawless))
    table = tabulate(sweep, runs, ACCURACY)
    apart, *rivals = table.cells
    assert apart.test.value > max(cell.test.value for cell in rivals)
    assert apart.verdict == "" and "best" in [cell.verdict for cell in rivals]
    assert best_run(runs, ACCURACY) is not runs[0]
    assert table.outcome().endswith("1 more was tested on other folds, and cannot be the best.")


def test_no_way_of_dividing_the_rows_is_the_best():
    sweep, runs = swept(split="50 70 90")
    table = tabulate(sweep, runs, ACCURACY)
    assert [cell.verdict for cell in table.cells] == ["", "", ""]
    assert "none is the best" in table.outcome()
