"""The search chooses well, and its reported score owes nothing to the choosing."""

import json
from dataclasses import replace

import numpy as np
import pytest

from mlpgui.cli import main
from mlpgui.errors import Cancelled, UserError
from mlpgui.evaluation.evaluate import evaluate_recipe
from mlpgui.evaluation.plans import TestPlan
from mlpgui.evaluation.search import fits as search_fits
from mlpgui.evaluation.search import own_candidates, search
from mlpgui.storage.model.file import load_model
from mlpgui.training.recipe import Recipe
from mlpgui.training.settings import Settings
from mlpgui.training.settings.presets import PRESETS
from mlpgui.training.settings.resolving import design_network
from tests.problems import blobs, problem_of, recipe_for, sample_path, wave, xor

QUICK = Settings(epochs=40)
AMPLE = 60
"""Seconds. A search of a few listed candidates ends long before."""


def quadrants(rows=200):
    points = np.random.default_rng(0).uniform(-1, 1, (rows, 2))
    return problem_of(points, points[:, 0] * points[:, 1] < 0, ["same", "other"])


def test_the_listed_candidate_that_can_learn_the_problem_wins():
    found = search(quadrants(), QUICK, TestPlan("split"), AMPLE, own_candidates("0 | 1 | 16 |"))
    assert found.best.settings == replace(QUICK, hidden="16")
    assert found.best_evaluation.score.value > 0.9
    assert [c.settings.hidden for c in found.candidates] == ["0", "1", "16", "auto"]
    assert [c.current for c in found.candidates] == [False, False, False, True]


def test_the_smallest_that_is_as_good_is_offered_too():
    generator = np.random.default_rng(0)
    points = generator.normal(size=(200, 3))
    line = problem_of(points, points.sum(axis=1) + generator.normal(size=200))
    assert search(line, QUICK, TestPlan("split"), AMPLE, ["8", "0"]).smallest.layers == "0"


def test_poor_current_settings_are_beaten_and_poor_candidates_dropped():
    shown = []
    found = search(
        quadrants(), replace(QUICK, hidden="1"), TestPlan("split"), 20, show=shown.append
    )
    current = next(candidate for candidate in found.candidates if candidate.current)
    assert (current.layers, current.state) == ("1", "dropped")
    assert current.fits < found.best.fits
    assert found.best_evaluation.score.value > 0.9
    assert shown[0][0].state == "waiting"
    assert shown[-1] == found.candidates


def test_adopting_the_winner_reproduces_its_score():
    problem, test_plan = wave(), TestPlan("split")
    found = search(problem, QUICK, test_plan, AMPLE, ["2", "8"])
    settings = found.best.settings
    again = evaluate_recipe(Recipe(problem, design_network(problem, settings), settings), test_plan)
    assert again.score == found.best_evaluation.score


@pytest.mark.parametrize("test_plan", [TestPlan("split"), TestPlan("cv", folds=3)])
def test_no_row_is_scored_by_a_search_that_saw_it(test_plan, monkeypatch):
    problem, races = blobs(), []
    monkeypatch.setattr("mlpgui.evaluation.search.usable_cores", lambda: 1)
    real = search_fits.Fitter.test

    def watched(self, entry, split, deadline=np.inf, table=None):
        races.append((deadline == np.inf, {*split.train.tolist()}, {*split.test.tolist()}))
        return real(self, entry, split, deadline, table)

    monkeypatch.setattr(search_fits.Fitter, "test", watched)
    found = search(problem, QUICK, test_plan, AMPLE, ["2", "8"])
    finals = [at for at, (final, _, _) in enumerate(races) if final]
    for at in finals:
        # The fits just before a final one are its own race's: ten go twice through all its rows.
        before = [fit for fit in races[:at] if not fit[0]][-10:]
        assert set().union(*(train | test for _, train, test in before)) == races[at][1]
        assert not races[at][1] & races[at][2]
    scored = set(found.best_evaluation.predictions.rows.tolist())
    assert scored == set().union(*(races[at][2] for at in finals))


def test_a_test_file_is_scored_and_has_no_say():
    problem = blobs()
    tests = [blobs(60, seed=seed).table for seed in (0, 1)]
    found = [search(problem, QUICK, TestPlan("test", test=t), AMPLE, ["2", "8"]) for t in tests]
    assert found[0].candidates == found[1].candidates
    assert len(found[0].best_evaluation.predictions.rows) == 60
    assert found[0].best_evaluation.score.value > found[1].best_evaluation.score.value


def test_on_pure_noise_the_default_score_and_the_searchs_stay_at_chance():
    generator = np.random.default_rng(0)
    noise = problem_of(generator.normal(size=(400, 10)), np.arange(400) % 2, ["a", "b"])
    default = evaluate_recipe(recipe_for(noise), TestPlan().resolved(noise))
    found = search(noise, Settings(), TestPlan("cv", folds=4), 1.5)
    for evaluation in (default, found.best_evaluation, found.smallest_evaluation):
        assert evaluation.score.value == pytest.approx(0.5, abs=0.08)


def test_a_candidate_that_diverges_cannot_win():
    settings = replace(PRESETS["textbook"], epochs=30, rate=2.0, output_activation="auto")
    found = search(
        wave(), replace(settings, rate=0.3), TestPlan("split"), AMPLE, ["500:identity", "0"]
    )
    assert [c.state for c in found.candidates[:2]] == ["diverged", "tested"]
    assert found.best.layers == "0"


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("seconds", [1e-6, 0.3])
def test_four_rows_and_hardly_any_time_still_give_an_answer(preset, seconds):
    found = search(xor(), PRESETS[preset], TestPlan(), seconds)
    assert found.best.settings.preset == preset
    assert "optimistic" in found.best_evaluation.headline()


def test_a_table_too_large_for_the_time_is_sampled_and_says_so():
    found = search(blobs(60_000), Settings(), TestPlan(), 0.5)
    assert any("compared on" in note.fact for note in found.best_evaluation.notes)
    assert len(found.best_evaluation.predictions.rows) == 12_000


def test_progress_can_cancel():
    def give_up(share):
        if share > 0:
            raise Cancelled

    with pytest.raises(Cancelled):
        search(blobs(), Settings(), TestPlan(), AMPLE, progress=give_up)


@pytest.mark.parametrize(
    ("seconds", "own", "words"),
    [(0, [], "above 0"), (float("nan"), [], "above 0"), (1, ["4", "2.5"], "Candidate “2.5”")],
)
def test_bad_input_is_explained(seconds, own, words):
    with pytest.raises(UserError, match=words):
        search(blobs(), Settings(), TestPlan(), seconds, own)


def test_the_command_saves_the_winner(tmp_path, capsys):
    words = ["search", str(sample_path("iris")), "--candidates", "1 | 8", "--split", "70"]
    assert main([*words, "--epochs", "30", "--json", "--out", str(tmp_path / "m.json")]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["layers"] == [4, 8, 3]
    assert report["evaluation"]["accuracy"] > 0.85
    assert load_model(tmp_path / "m.json").network.sizes == (4, 8, 3)
    assert main([*words, "--epochs", "30"]) == 0
    assert "kept from the search" in capsys.readouterr().out
