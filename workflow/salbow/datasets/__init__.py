"""Folders, tables and the eight benchmarks, each read into one table of pictures."""
