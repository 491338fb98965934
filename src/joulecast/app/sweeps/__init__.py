"""Many runs from one command: planned, launched and resumed."""
