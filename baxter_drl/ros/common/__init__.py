"""What the nodes share: their base class, topics and message conversions."""
