"""What leaves a home: disclosure folders, their verification, the page and MLflow runs."""
