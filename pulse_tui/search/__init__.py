"""The keyword index, the embedder and the vectors."""
