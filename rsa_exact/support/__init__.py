"""Errors with hints, the stated quotas, files, and progress."""
