"""What researchers' pages and imports share: the frame, uploads, staged storing and the log."""
