import threading
import time
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pytest

from mlpgui.evaluation.plans import TestPlan
from mlpgui.experiment.data import Data
from mlpgui.experiment.design import Design
from mlpgui.experiment.execution import Execution
from mlpgui.experiment.naming import run_facts
from mlpgui.experiment.run import Run
from mlpgui.training import trainer
from mlpgui.training.runner import Runner
from mlpgui.training.settings.presets import PRESETS
from tests.problems import blobs, sample, xor


def run_of(problem, preset="auto", plan=None, **changes):
    settings = replace(PRESETS[preset], **changes)
    return Run.of(Design(Data.made(problem.table), settings, plan or TestPlan("training")))


def finished(run):
    return Execution(run, baseline=False, history=True).carry_out()


def wait(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


@contextmanager
def watched(run, **pace):
    execution = Execution(run, baseline=False, history=True, runner=Runner(**pace))
    thread = threading.Thread(target=execution.carry_out)
    thread.start()
    try:
        yield execution
    finally:
        execution.stop() if execution.runner.paused else None
        thread.join()


def step_to(execution, epoch):
    for _ in range(epoch):
        execution.runner.step()
    wait(lambda: execution.snapshot and execution.snapshot.state.epoch == epoch)


@pytest.mark.parametrize(
    "run",
    [
        run_of(blobs(), plan=TestPlan("cv", 3), hidden="40", epochs=40, dropout=0.2),
        run_of(xor(-1), "textbook", seed=1),
    ],
)
def test_pace_pauses_and_steps_change_no_weight_and_no_score(run):
    with watched(run, pace=0.2, paused=True) as execution:
        step_to(execution, 3)
        assert execution.state == "training"
        execution.runner.resume()
    plain = Execution(run).carry_out()
    assert execution.state == "done"
    np.testing.assert_array_equal(execution.snapshot.model.weights, plain.model.weights)
    assert execution.evaluation.score == plain.evaluation.score


@pytest.mark.parametrize("optimiser", ["adamw", "rprop", "lbfgs"])
def test_a_checkpoint_in_the_middle_of_an_epoch_carries_on_exactly(optimiser):
    run = run_of(blobs(20_000), hidden="128,128", epochs=4, optimiser=optimiser, rate=0.01)
    saved = []
    with watched(run) as execution:
        # As many as there is time for, since frequent ones must not starve the run.
        while execution.is_training:
            saved.append(execution.checkpoint())
    early = next(each for each in saved if each.snapshot and each.snapshot.memory)
    np.testing.assert_array_equal(finished(early).model.weights, execution.run.model.weights)


def test_a_checkpoint_holds_the_weights_that_it_says():
    run = run_of(blobs(60, 20), hidden="64", validation=30, patience=500, schedule="constant")
    with watched(run, paused=True) as execution:
        step_to(execution, 40)
        saved = execution.checkpoint().snapshot
    best = saved.state.best_epoch
    assert f"Kept the weights of epoch {best}," in saved.explanation
    assert best < 40
    np.testing.assert_array_equal(saved.model.weights, saved.frames.until(best).values[-1])


def test_a_rate_that_comes_as_the_run_ends_is_left_out_of_its_design():
    run = run_of(blobs(), hidden="4", epochs=50)
    with watched(run, paused=True) as execution:
        step_to(execution, 5)
        execution.steer(replace(run.design.settings, rate=0.5, epochs=5))
    assert execution.design.settings == replace(run.design.settings, epochs=5)
    assert [change.setting for change in execution.snapshot.changes] == ["epochs"]


def test_the_time_of_a_run_counts_its_pilot_runs_once(monkeypatch):
    clock, run_pilot, hours = time.perf_counter, trainer.run_pilot, []
    monkeypatch.setattr(time, "perf_counter", lambda: clock() + 3600 * len(hours))
    monkeypatch.setattr(trainer, "run_pilot", lambda *given: hours.append(1) or run_pilot(*given))
    first = finished(run_of(blobs(1000)))
    assert 3600 < first.snapshot.seconds < finished(first).snapshot.seconds < 3700
    assert run_facts(first)["Seconds"].startswith("36")


def test_kept_weights_keep_their_encoder():
    trained = finished(run_of(sample("cpu"), hidden="4"))
    settings = replace(trained.design.settings, input_scaling="none", rate=1e-9, epochs=1)
    before = replace(trained.design, start_model=trained.model)
    again = finished(Run.of(replace(before, settings=settings).coherent(before)))
    assert again.evaluation.score.value == pytest.approx(trained.evaluation.score.value, rel=1e-3)
    assert "kept the scaling" in again.snapshot.explanation


def test_typed_weights_follow_the_scaling():
    design = run_of(sample("cpu"), hidden="4").design
    before = replace(design, start_model=design.model)
    after = replace(before, settings=replace(design.settings, input_scaling="none")).coherent(
        before
    )
    assert {feature.scale for feature in after.start_model.encoder.features} == {1.0}


def test_the_fold_waits_while_a_wide_network_needs_every_core(monkeypatch):
    for module in ("experiment.execution", "training.runner"):
        monkeypatch.setattr(f"mlpgui.{module}.usable_cores", lambda: 2)
    plan = TestPlan("split", percent=80)
    run = run_of(blobs(), plan=plan, hidden="400,400", batch_size=64, epochs=10**6)
    with watched(run) as execution:
        wait(lambda: execution.snapshot and execution.snapshot.state.epoch > 20)
        held_back = execution.curve is None
        execution.runner.pause()
        wait(lambda: execution.curve)
    assert held_back
