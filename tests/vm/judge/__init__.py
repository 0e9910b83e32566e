"""A seeded campaign of changes to crontabs, with Debian's cron as the judge. docs/internals/testing.md describes it."""
