"""Practice, homework and marking: the student does the arithmetic."""
