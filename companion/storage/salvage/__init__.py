"""Making a sound database of what can still be read in a damaged one."""
