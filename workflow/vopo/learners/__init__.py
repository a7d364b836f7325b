"""What predicts it."""
