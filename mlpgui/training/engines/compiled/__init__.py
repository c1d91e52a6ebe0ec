"""The compiled engine: one kernel in machine code, over explicit SIMD vectors."""
