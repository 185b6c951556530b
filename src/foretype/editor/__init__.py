"""The language server: suggestions in any editor that speaks LSP."""
