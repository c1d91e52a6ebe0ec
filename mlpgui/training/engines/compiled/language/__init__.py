"""The language of the kernel: Python that, as it runs, writes LLVM's instructions.

Python's own `if` and `for` act at that time, and so choose and unroll code. `when` and `loop`
act when the kernel runs.
"""
