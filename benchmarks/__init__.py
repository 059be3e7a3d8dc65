"""Speed, memory and quality targets, each measured beside its peers: `python -m benchmarks.NAME`."""
