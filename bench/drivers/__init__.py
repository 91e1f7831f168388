"""Programs that run in a contestant's own process. bench/warm.py gives their protocol."""
