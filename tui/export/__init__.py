"""The app's own panes as files: an SVG picture, an SVG that loops, and an HTML replay."""
