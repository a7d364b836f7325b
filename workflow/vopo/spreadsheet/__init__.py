"""results/statistics.xlsx."""
