"""The one web app: its routes, templates and static files."""
