"""Tables: reading them, choosing roles for their columns, and turning them into numbers."""
