"""The two parts as data, and how the configuration describes them."""
