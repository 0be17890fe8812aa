"""Questions put to a run: predictions, surfaces and expectations."""
