"""What predicts an outcome. Each learner is a subclass of `base.Learner`, which `choice` knows by name."""
