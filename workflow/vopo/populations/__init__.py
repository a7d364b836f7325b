"""A few named populations that summarise the ensemble, how they differ with an outcome, and the atlas."""
