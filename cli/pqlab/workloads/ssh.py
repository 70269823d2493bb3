from typing import Any

from pqlab.workloads import scenario_options
from pqlab.workloads.scenario_options import read_names, with_scenarios
from pqlab.workloads.workload import Workload, list_option


def _spec_fields(**given: Any) -> dict[str, Any]:
    lists = {"kex": "kex", "host_key": "host_keys"}
    return with_scenarios(read_names(given, lists), given)


SSH = Workload(
    name="ssh",
    help="Time SSH key exchanges between the ssh and sshd on PATH.",
    options=[
        list_option(
            "--kex", "A,B", "Key exchanges.  [default: curve25519-sha256,mlkem768x25519-sha256]"
        ),
        list_option("--host-key", "C,D", "Host key algorithms.  [default: ssh-ed25519]"),
        *scenario_options.OPTIONS,
    ],
    spec_fields=_spec_fields,
    print_results=scenario_options.print_results,
    two_agent_fields={"two_agents": True},
)
