"""The formats that cpqueens writes: its problem files, and its boards."""
