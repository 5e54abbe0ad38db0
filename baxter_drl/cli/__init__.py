"""The baxter-drl command."""
