"""What goes to readers: the report and the bundle."""
