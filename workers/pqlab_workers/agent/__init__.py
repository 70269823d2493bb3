"""The agent: takes jobs from a server and delivers their results."""

import sys

# httpx loads its own command line, with rich and pygments, unless that import fails. An agent
# would hold their memory all day.
sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
