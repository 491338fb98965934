"""What the page can ask for. Each task takes the folder of a study and its document, and runs in a worker."""
