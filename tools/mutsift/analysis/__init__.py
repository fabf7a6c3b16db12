"""The recurrence analysis, at the address that the manual gives for it."""
