"""Polynomial multiplication, the orchestrator's rules and the handover simulation."""
