"""The seeded fault campaign: random operations, each run into a fault and held against a model."""
