"""Running jobs under Snakemake: which are out of date, where they run, and how their files reach the project."""
