"""Each graph described once as data, and the two ways to start one."""
