"""The part that runs inside the user's script.

It runs in the user's own Python, from 3.9 on, so it imports only the standard library and nothing of
deltastep. It records values and judges nothing.
"""
