"""Find data leakage in Python scripts and notebooks.

The names in `__all__` are the public API. Every other module, `leaklint.reference` apart, is
private and may change.
"""

__version__ = "0.1.0"

__all__ = [
    "Audit",
    "ConfigurationError",
    "Finding",
    "Problem",
    "RelatedLocation",
    "Report",
    "Score",
    "audit_paths",
    "lint_paths",
    "lint_text",
]

# Type checkers take this name as true. Nothing is imported here, since every run pays for it.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from leaklint.api import audit_paths, lint_paths, lint_text
    from leaklint.errors import ConfigurationError
    from leaklint.findings import Finding, Problem, RelatedLocation, Report
    from leaklint.scores import Audit, Score
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'leaklint' has no attribute {name!r}")
        from leaklint import api, errors, findings, scores

        return {**vars(errors), **vars(findings), **vars(scores), **vars(api)}[name]

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
