"""Timings beside the fastest peers. docs/performance.md has the method and the current figures."""
