"""The four types that carry everything, and the error that users see."""
