"""From a tape of operations to a network and its updates, by values alone. Start at `recognising.py`."""
