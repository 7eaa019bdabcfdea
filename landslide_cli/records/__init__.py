"""From files to a `Record` of raw readings, and from that to a `Site` on the step's grid."""
