"""`joulecast app`: a local web page that edits a study and shows its results."""
