"""What is predicted. Each type of outcome is a subclass of `base.Outcomes`, in a file of its own."""
