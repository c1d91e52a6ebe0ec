"""Gets the compiled kernel ready in the background, while the window stays usable."""

import threading

from mlpgui.errors import Progress

DTYPES = {"single": "float32", "double": "float64"}


class WarmUp:
    def __init__(self) -> None:
        self.compiling = False
        self._ready = {precision: threading.Event() for precision in DTYPES}
        self._wanted = "single"
        self._closing, self._starting = threading.Event(), threading.Lock()
        self._thread = threading.Thread(target=self._work, name="mlpgui-warm-up")

    def start(self) -> None:
        with self._starting:
            if self._thread.ident is None and not self._closing.is_set():
                self._thread.start()

    def is_ready(self, precision: str) -> bool:
        return self._ready[precision].is_set()

    def wait(self, precision: str, progress: Progress) -> None:
        """For worker threads."""
        self._wanted = precision
        self.start()
        while not self._ready[precision].wait(0.02):
            progress(0)

    def close(self) -> None:
        with self._starting:
            self._closing.set()
        if self._thread.ident is not None:
            self._thread.join()

    def _work(self) -> None:
        try:
            from mlpgui.training.engines.compiled.machine_code import cached_code, loaded_kernel

            waiting = list(DTYPES)
            while waiting and not self._closing.is_set():
                precision = self._wanted if self._wanted in waiting else waiting[0]
                self.compiling = cached_code(DTYPES[precision]) is None
                loaded_kernel(DTYPES[precision])
                self._ready[precision].set()
                waiting.remove(precision)
        finally:
            # After a failure, the run that needs the kernel meets the error itself and reports it.
            self.compiling = False
            for ready in self._ready.values():
                ready.set()
