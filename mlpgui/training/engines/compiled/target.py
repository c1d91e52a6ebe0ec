"""The processor that the kernel is compiled for."""

import os

from llvmlite import binding

TRIPLE, CPU = binding.get_process_triple(), binding.get_host_cpu_name()
IS_X86 = TRIPLE.startswith("x86_64")
CACHE_LINE = 64


def _features(vector_bits: str | None) -> list[str]:
    try:
        features: list[str] = binding.get_host_cpu_features().flatten().split(",")
    except RuntimeError:
        # LLVM cannot list them on every system, and then goes by the processor's name.
        return []
    if vector_bits == "256":
        return [feature.replace("+avx512", "-avx512") for feature in features]
    return features


_asked = os.environ.get("MLPGUI_VECTOR_BITS")
FEATURES = _features(_asked)
# AVX-512 has 32 registers and AVX2 16. NEON's 32 are half as wide, and work as 16 pairs: its
# four pipes need that many sums in flight. LLVM splits any vector that is wider than a register.
VECTOR_BYTES, REGISTERS = (64, 32) if "+avx512f" in FEATURES or _asked == "512" else (32, 16)
