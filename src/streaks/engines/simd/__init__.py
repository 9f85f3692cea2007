"""The only code that uses numba's internals: the vector type and the dispatcher set-up."""
