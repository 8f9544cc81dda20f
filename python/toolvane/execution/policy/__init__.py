"""Whether a call may be made, and with which arguments."""
