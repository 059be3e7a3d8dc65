"""The loops that numba compiles. They load only when an input is large enough to repay that."""
