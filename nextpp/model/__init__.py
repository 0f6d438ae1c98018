"""The network, its intensity and its sampler. Times here count mean training gaps."""
