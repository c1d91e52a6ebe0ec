"""Widgets that draw what they are handed."""
