def pytest_make_parametrize_id(val, argname):
    """Gzipped bytes hold the time, and pytest-xdist needs each worker to give a test the same name."""
    return argname if isinstance(val, bytes) else None
