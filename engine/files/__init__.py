"""Scenarios and tables in, and scenarios out."""
