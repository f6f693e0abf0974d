"""One thin module a rule. Its `run` reads artifacts, calls a function or two, and returns what to store."""
