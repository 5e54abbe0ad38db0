# One tick's images, as the policy sees them (rgb8).
int64 time     # of the older image
int64 arrived  # when the later image came, on the steady clock
sensor_msgs/Image left
sensor_msgs/Image right
