"""A report's pages and downloads in the admin."""
