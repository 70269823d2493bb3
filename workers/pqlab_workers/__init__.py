"""The agent, and a runner for each workload."""
