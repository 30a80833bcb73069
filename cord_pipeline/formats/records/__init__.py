"""What a file holds for each document, and the JSON files and folders that hold it."""
