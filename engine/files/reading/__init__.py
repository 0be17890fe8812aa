"""From a user's files to a Scenario, or to an error that names the file, the line and the cause."""
