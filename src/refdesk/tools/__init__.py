"""The model-facing tools, defined once for every host."""
