"""Protein effects: how damaging each missense change is, by a model that knows no cancer."""
