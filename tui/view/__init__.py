"""The frozen values that the panes draw. Nothing here can reach the session."""
