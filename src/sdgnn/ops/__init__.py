"""The numerical back end: operators, kernels, noise and dense products."""
