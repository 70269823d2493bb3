"""Each job's timeline of power, temperature and CPU use."""
