"""A simulated robot that behaves as a real Baxter behind a bridge."""
