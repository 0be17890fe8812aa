"""Faster forms of the kernel's functions. They add the same terms in the same order, and give the same bits.

As Python the kernel runs the plain forms. The compiler puts these in their place: see `replacements.py`.
"""
