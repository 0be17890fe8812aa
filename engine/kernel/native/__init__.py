"""How the kernel becomes machine code, and how that is kept, loaded and called. Nothing here is maths."""
