"""A seeded campaign of faults, and a checker of what the jobs wrote. docs/internals/testing.md describes it."""
