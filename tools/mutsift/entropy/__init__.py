"""Likeliness and entropy of recurrently mutated codons (Mattiuz et al. 2018)."""
