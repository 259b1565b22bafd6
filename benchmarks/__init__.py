"""Timings for `make bench`. Nothing here is a test, and nothing here can fail a build."""
