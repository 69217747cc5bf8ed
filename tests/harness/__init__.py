"""What the end-to-end tests, the GUI tests and the benchmarks share."""
