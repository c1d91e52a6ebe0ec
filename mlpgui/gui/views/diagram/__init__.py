"""The drawing of a network, and editing it by hand."""
