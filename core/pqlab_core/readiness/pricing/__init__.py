"""What a replacement adds to a system, from measurements of its own hardware and link."""
