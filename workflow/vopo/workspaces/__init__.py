"""A lab's own gates, from a FlowJo workspace or a Gating-ML file. FlowKit applies them."""
