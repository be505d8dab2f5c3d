"""Programs that read front matter with the parsers that hosts use."""
