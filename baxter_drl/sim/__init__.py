"""MuJoCo and Gazebo behind one protocol, and the Gymnasium environment."""

from baxter_drl.sim.variables import select_egl

select_egl()
