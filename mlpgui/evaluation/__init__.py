"""Scores, searches and advice."""
