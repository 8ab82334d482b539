"""Which source is asked what."""
