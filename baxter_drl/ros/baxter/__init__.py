"""Publishers, subscribers and clients for Baxter's own topics and services."""
