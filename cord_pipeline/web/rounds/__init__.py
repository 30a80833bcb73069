"""Two rounds beside the page: in the app, and as one file that opens offline."""
