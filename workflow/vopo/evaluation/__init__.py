"""Splits, scores, the permutation test and the verdict."""
