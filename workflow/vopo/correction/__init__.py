"""Batch correction: each marker aligned between batches, within broad cell types. Nothing here sees an outcome."""
