"""Typed definitions of API descriptions, against which type checkers can check your code.

Each module has a `Document`, and a TypedDict for every kind of object in it. A kind that has not
changed since the version before is the same class.
"""

from toolvane.openapi import emended, v2_0, v3_0, v3_1

__all__ = ["emended", "v2_0", "v3_0", "v3_1"]
