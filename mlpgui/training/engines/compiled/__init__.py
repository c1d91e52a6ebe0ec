"""The compiled engine: kernels over explicit SIMD vectors."""
