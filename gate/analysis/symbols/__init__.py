"""Static name resolution across files, as far as routes and data models need it."""
