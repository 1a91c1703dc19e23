"""Suggested tags, and images like this one."""
