"""One module a file format. `registry` chooses among them."""
