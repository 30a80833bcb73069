"""The protocols, their averaging and the explanation of lost points."""
