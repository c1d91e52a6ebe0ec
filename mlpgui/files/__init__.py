"""Saved models, projects and exports."""
