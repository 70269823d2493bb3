"""The agent: takes jobs from a server and delivers their results."""
