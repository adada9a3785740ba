"""The `sat` engine, and the model as clauses. Start reading at encoding.py."""
