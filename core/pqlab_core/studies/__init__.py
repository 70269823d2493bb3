"""Studies: a paper's runs, tables, figures and claims as data, and what our rows say of them."""
