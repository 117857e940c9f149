"""What all dialects share: types, sizes, scopes, weights, text and rewriting."""
