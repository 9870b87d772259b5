"""The declared operations, and the tools of outside MCP servers, as a model's tools."""
