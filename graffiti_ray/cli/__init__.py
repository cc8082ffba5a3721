"""The typer commands: parse, call, print."""
