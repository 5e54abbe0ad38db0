uint32 id
string command
string args
string sender
uint32 sequence

string CMD_NO_OP="no_op"
string CMD_SET="set"
string CMD_CONFIGURE="configure"
string CMD_REBOOT="reboot"
string CMD_RESET="reset"
string CMD_CALIBRATE="calibrate"
string CMD_CLEAR_CALIBRATION="clear_calibration"
string CMD_PREPARE_TO_GRIP="prepare_to_grip"
string CMD_GRIP="grip"
string CMD_RELEASE="release"
string CMD_GO="go"
string CMD_STOP="stop"
