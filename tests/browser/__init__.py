"""A package, so that its tests share one start of each browser."""
