"""Layers, links and weights, and the model that predicts from raw rows."""
