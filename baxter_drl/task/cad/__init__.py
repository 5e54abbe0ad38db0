"""From two CAD files to solids, their fit, and convex pieces."""
