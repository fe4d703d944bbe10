"""Every number of a report. Prose, tables, exports and pages only lay them out."""
