"""What both front ends and Python users call."""
