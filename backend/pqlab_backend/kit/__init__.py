"""What every domain shares: the database, errors and request guards."""
