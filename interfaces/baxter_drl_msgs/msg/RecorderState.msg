uint32 episode  # all that came before this request is written
string problem  # why no episode should start
