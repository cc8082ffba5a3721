"""Each tool that publishes or shows Markdown, with its rules for reading and writing tags."""
