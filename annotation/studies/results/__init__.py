"""What a study found: its ratings joined with their authors, and their way in and out."""
