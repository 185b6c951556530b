"""N-gram models: count, prune, weigh, store, search."""
