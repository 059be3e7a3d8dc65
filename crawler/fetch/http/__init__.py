"""One HTTP request: the name lookup, the connection and the response."""
