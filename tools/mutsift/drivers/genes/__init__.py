"""Which genes are selected, by how much, and in what role."""
