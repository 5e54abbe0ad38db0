"""Rigid transforms, convex pieces and triangle meshes."""
