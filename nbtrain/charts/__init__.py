"""Charts as plain data, and their static drawing."""
