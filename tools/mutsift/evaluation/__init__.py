"""Judging scores against labelled mutations."""
