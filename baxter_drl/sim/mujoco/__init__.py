"""The MuJoCo simulator."""
