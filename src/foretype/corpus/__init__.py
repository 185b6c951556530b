"""From files to documents to token ids."""
