"""Spans, canvases and colours, which know nothing of a run."""
