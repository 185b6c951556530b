"""Layers that fit suggestions to one writer: their text, their words, their typos."""
