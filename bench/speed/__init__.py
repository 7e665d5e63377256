"""The speed benchmarks. Start them with bench/run."""
