"""How large a problem may be. More neither fits on a small screen nor gets worked by hand."""

MOST_PARAMETERS = 40
MOST_ROWS = 8  # in one update
