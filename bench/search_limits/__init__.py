"""The search against a grid and AIPerf, on simulated engines."""
