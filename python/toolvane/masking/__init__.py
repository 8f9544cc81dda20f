"""Which settings are secrets, and how they are kept out of all that is shown."""

from toolvane.masking.mask import MASK, Mask, holds_marker
from toolvane.masking.names import is_secret_name
from toolvane.masking.settings import may_be_key, secrets_in

__all__ = ["MASK", "Mask", "holds_marker", "is_secret_name", "may_be_key", "secrets_in"]
