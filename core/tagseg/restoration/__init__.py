"""Denoising, filling in, and recovery from few measurements."""
