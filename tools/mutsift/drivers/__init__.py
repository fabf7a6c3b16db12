"""The fitted model, and what it says of genes, changes and patients."""
