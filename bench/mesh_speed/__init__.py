"""The router's benchmark. bench/mesh runs it."""
