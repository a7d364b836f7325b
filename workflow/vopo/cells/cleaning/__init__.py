"""Clean-up: telling the intact single cells of a file from its other events, by that file alone."""
