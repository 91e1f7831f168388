"""Times howdah beside its peers. docs/performance.md describes the method."""
