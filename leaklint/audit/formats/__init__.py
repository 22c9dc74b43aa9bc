"""The audit's formats: a module each, with `render(audit, style)`, imported only when used."""
