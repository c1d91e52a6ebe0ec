"""What a run says of where and how it trained."""

from typing import Literal

from mlpgui.notes import Kinds, Note

KINDS = Kinds()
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
