"""What every search runs on: its clock and stops, its threads, and races between engines."""
