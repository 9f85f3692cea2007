"""Kernels that fit the field model and test its players."""
