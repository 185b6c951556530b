"""Measuring predictors and understanding corpora: evaluate, explore, sweep."""
