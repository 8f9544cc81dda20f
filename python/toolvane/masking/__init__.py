"""Which settings are secrets, and how they are kept out of all that is shown."""

from toolvane.masking.mask import MASK, Mask, holds_marker
from toolvane.masking.names import is_secret_name
from toolvane.masking.settings import secrets_in, without_secrets

__all__ = ["MASK", "Mask", "holds_marker", "is_secret_name", "secrets_in", "without_secrets"]
