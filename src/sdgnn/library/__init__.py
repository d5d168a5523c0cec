"""The calls that fit, keep and compare methods, by the functions that the workflow uses."""
