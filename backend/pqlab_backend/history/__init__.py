"""An algorithm on a machine, over time and library builds."""
