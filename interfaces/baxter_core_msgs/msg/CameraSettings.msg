int32 width
int32 height
float32 fps
CameraControl[] controls
