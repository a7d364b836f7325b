"""Gated tables and their five classifiers (Normolle, Donnenberg and Donnenberg)."""
