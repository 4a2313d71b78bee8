"""`igloo demo`: the real server and station, with a page that stands in for the table and the hands."""
