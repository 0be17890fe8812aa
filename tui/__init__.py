"""The command line and the app. They show what the engine computes."""
