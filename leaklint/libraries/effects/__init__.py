"""What a library's call does to rows. Analysis and fixes both read it.

A call that is not listed may do anything, and so may one with an argument that is not listed.
The tests run each row against the library itself.
"""

from leaklint.libraries.effects.effect import ABSENT, UNKNOWN, Effect
from leaklint.libraries.effects.functions import FUNCTIONS
from leaklint.libraries.effects.methods import METHODS
from leaklint.libraries.effects.signatures import signature_of

__all__ = ["ABSENT", "FUNCTIONS", "METHODS", "UNKNOWN", "Effect", "signature_of"]
