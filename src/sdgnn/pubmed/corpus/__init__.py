"""The target `corpus`: interdisciplinarity and structural diversity of any PubMed records."""
