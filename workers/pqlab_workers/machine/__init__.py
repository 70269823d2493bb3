"""The machine that measures: its facts, its cores, and who may use it now."""
