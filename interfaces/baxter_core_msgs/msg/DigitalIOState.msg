int8 state
bool is_input_only

int8 OFF=0
int8 ON=1
int8 PRESSED=1
int8 UNPRESSED=0
