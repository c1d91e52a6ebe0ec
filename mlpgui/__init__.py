"""A desktop designer for multilayer perceptrons."""

__version__ = "1.0.0"
