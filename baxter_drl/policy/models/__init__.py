"""The networks, in torch. The names of their parameters are stored in policy files."""
