"""Tumor masks on MR scans, from kernel sparse codes."""
