"""The compiled engine: Numba kernels over explicit SIMD vectors."""
