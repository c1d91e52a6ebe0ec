"""The code that computes gradients and moves weights."""
