"""What every other folder may use: errors, numbers as text, array types and expressions."""
