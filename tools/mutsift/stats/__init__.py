"""Statistics that know nothing of mutations."""
