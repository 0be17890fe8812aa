"""From a network and its updates to a finding. Start at `judging.py`."""
