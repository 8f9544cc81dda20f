"""OAuth2 tokens on disk, and the logins that a person makes with `toolvane login`."""
