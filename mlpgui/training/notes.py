"""What a run says of where and how it trained."""

from collections.abc import Sequence
from typing import Literal

from mlpgui.data.table import number_text
from mlpgui.notes import Kinds, Note

KINDS = Kinds()
MOST_NAMED = 4
_ON_CPU = "It trained on the CPU."


@KINDS.add
def on_cpu(engine: Literal["compiled", "torch"], threads: int) -> Note:
    return Note(f"{engine} engine, CPU, {threads} thread{'s' if threads > 1 else ''}")


@KINDS.add
def on_gpu(gpu: str) -> Note:
    return Note(f"torch engine, {gpu}")


@KINDS.add
def by_marquardt() -> Note:
    return Note("Levenberg-Marquardt, CPU")


@KINDS.add
def no_torch(cause: str) -> Note:
    return Note(f"The torch engine is absent, as {cause}. The compiled engine trained on the CPU.")


@KINDS.add
def no_gpu() -> Note:
    return Note(f"No CUDA GPU was found. {_ON_CPU}")


@KINDS.add
def torch_without_cuda(version: str) -> Note:
    return Note(
        f"This torch ({version}) was built without CUDA. {_ON_CPU}",
        "To use a GPU, install a CUDA build from pytorch.org.",
    )


@KINDS.add
def gpu_unusable(cause: str) -> Note:
    return Note(
        f"This torch cannot use the GPU ({cause}). {_ON_CPU}",
        "Install a build that supports it from pytorch.org.",
    )


@KINDS.add
def gpu_full() -> Note:
    return Note(f"The GPU ran out of memory. {_ON_CPU}")


@KINDS.add
def scaling_kept() -> Note:
    return Note("The weights that it started from kept the scaling that they were trained with.")


def _some(names: Sequence[str], count: int) -> str:
    more = [f"{count - len(names):,} more"] if count > len(names) else []
    *others, last = [*names, *more]
    return f"{', '.join(others)} and {last}" if others else last


@KINDS.add
def emphasised(units: tuple[str, ...]) -> Note:
    named = _some([f"“{name}”" for name in units], len(units))
    return Note(f"Pilot runs scaled each input by how much they used it, and {named} the most.")


@KINDS.add
def logarithms(columns: tuple[str, ...], count: int) -> Note:
    named = _some([f"“{name}”" for name in columns], count)
    return Note(f"Pilot runs did better with the logarithm of {named}.")


@KINDS.add
def jumps(places: tuple[tuple[str, float], ...], count: int) -> Note:
    """Each column comes with its greatest jump."""
    named = _some([f"“{name}” at {number_text(value)}" for name, value in places], count)
    return Note(f"Pilot runs did better with a jump in {named}.")


@KINDS.add
def left_out(columns: tuple[str, ...], count: int) -> Note:
    named = _some([f"“{name}”" for name in columns], count)
    return Note(
        f"Pilot runs did better without {named}, which the network therefore ignores.",
        "To use every input as it is, switch off Pilot runs.",
        "--no-pilot",
    )


@KINDS.add
def little_noise() -> Note:
    return Note("Pilot runs did better with less dropout and weight decay, so Auto uses less.")
