"""Settings, the trainer and its engines."""
