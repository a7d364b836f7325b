"""Gates to sort with: their search, their measure, and their export as Gating-ML."""
