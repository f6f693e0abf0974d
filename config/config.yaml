# README.md explains each key.
data: data
results: results
