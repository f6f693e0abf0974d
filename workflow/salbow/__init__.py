"""salbow."""
