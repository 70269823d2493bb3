"""How a bare machine becomes an agent: an invitation, the installer and its packages."""
