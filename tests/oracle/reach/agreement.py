"""Where the linter and the experiment differ."""

from tests.oracle.static import findings

FAMILIES = {
    "label": {"LKL303", "LKL307", "LKL308"},
    "future": {"LKL501"},
    "scatter": {"LKL305", "LKL502"},
}


def faults_in(truth):
    """Features that read past the label mostly read the label too, and that is one fault."""
    real = {family for family in FAMILIES if getattr(truth, family)}
    return real - {"label"} if truth.future else real


def disagreements(program, truth):
    """The false alarms and the misses, by family. A finding of any other rule is a false alarm."""
    codes = {code for _, code in findings(program)}
    said = {family for family, members in FAMILIES.items() if codes & members}
    false = [family for family in sorted(said) if not getattr(truth, family)]
    return false + sorted(codes.difference(*FAMILIES.values())), sorted(faults_in(truth) - said)
