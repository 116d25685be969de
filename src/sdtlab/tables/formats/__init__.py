"""One module for each family of file formats. Each leaves the format itself to a library."""
