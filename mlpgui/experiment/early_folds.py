"""Folds that begin while their run still trains, so that its validation curve can be watched."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait

from mlpgui.cores import give_way
from mlpgui.errors import Cancelled, Progress
from mlpgui.evaluation.evaluate import Evaluation, evaluate_recipe
from mlpgui.evaluation.plans import TestPlan
from mlpgui.training.recipe import Recipe
from mlpgui.training.series import Series

POLL_SECONDS = 0.02


class EarlyFolds:
    """The first fold works whenever `a_core_is_free`, and the others start when `cores_are_free`."""

    def __init__(
        self,
        recipe: Recipe,
        plan: TestPlan,
        a_core_is_free: Callable[[], bool],
        cores_are_free: Callable[[], bool],
    ) -> None:
        self.recipe = recipe
        self._a_core_is_free, self._cores_are_free = a_core_is_free, cores_are_free
        self.curve: Series | None = None
        self._share, self._cancelled = 0.0, False
        self._thread = ThreadPoolExecutor(1, "mlpgui-folds", give_way)
        self._evaluation = self._thread.submit(self._evaluate, plan)

    def result(self, progress: Progress) -> Evaluation:
        while not wait([self._evaluation], POLL_SECONDS).done:
            progress(self._share)
        return self._evaluation.result()

    def cancel(self) -> None:
        self._cancelled = True

    def close(self) -> None:
        self.cancel()
        self._thread.shutdown()

    def _evaluate(self, plan: TestPlan) -> Evaluation:
        evaluation = evaluate_recipe(
            self.recipe, plan, self._report, before_fold=self._hold_back, show_curve=self._show
        )
        self.curve = evaluation.curve
        return evaluation

    def _report(self, share: float) -> None:
        self._share = share
        self._wait_until(self._a_core_is_free)

    def _hold_back(self, fold: int) -> None:
        self._wait_until(self._cores_are_free if fold else self._a_core_is_free)

    def _wait_until(self, free: Callable[[], bool]) -> None:
        while not (self._cancelled or free()):
            time.sleep(POLL_SECONDS)
        if self._cancelled:
            raise Cancelled

    def _show(self, losses: Series) -> None:
        self.curve = losses
