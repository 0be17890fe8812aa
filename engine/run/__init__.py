"""A scenario's run: any update on demand."""
