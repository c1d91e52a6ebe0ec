"""The torch engine: autograd and torch's own optimisers, on the CPU or as CUDA graphs.

It writes no derivative, which makes it the independent check on the compiled engine.
"""
