"""Stacks the layers, and turns their candidates into text to insert."""
