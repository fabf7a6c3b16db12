"""Mutability against recurrence (Brown et al. 2019, Figures 1 to 5)."""
