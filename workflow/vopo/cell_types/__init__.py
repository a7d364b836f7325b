"""Cell types: from the type markers alone, by a table of marker rules."""
