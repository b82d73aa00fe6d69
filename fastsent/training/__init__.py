"""From counts to weights: solvers, calibration and the one trainer."""
