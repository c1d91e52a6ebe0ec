"""Gradient descent with a step after every row, as in Weka."""
