"""Tests of `howdah dfs` against Hadoop's own shell and its suites."""
