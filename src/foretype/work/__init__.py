"""Where long jobs run and keep their arrays: threads, a memory budget, a cluster."""
