"""The tables and figures of both papers, as declarations over the one evaluation path."""
