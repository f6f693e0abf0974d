"""The jobs of a run: their keys, their artifacts and their execution."""
