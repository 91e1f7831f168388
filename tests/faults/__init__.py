"""The seeded fault runner: each workload meets each fault that can strike it."""
