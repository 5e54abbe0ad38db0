"""From a fit to a task: start poses, fixtures, grasps and the meeting pose."""
