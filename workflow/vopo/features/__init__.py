"""Blocks of named features, and how metaclusters become one."""
