"""A file of figures for each method, drawn from the tables that users get."""
