"""Did the document-extraction system get better? `score` is the place to start."""
