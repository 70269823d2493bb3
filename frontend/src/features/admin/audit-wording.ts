import { capitalised } from "@/shared/lib/format";

import type { AuditEvent } from "./api/get-audit";

const ACTIONS: Record<string, string> = {
  "agent.enrol": "Enrolled",
  "agent.invite": "Invited an agent",
  "agent.label": "Changed an agent's labels",
  "agent.pause": "Paused an agent",
  "agent.resume": "Resumed an agent",
  "agent.revoke": "Revoked an agent",
  "agent.withdraw_invitation": "Withdrew an invitation",
  "comparison.delete": "Deleted a saved comparison",
  "comparison.save": "Saved a comparison",
  "inventory.add": "Added a system",
  "inventory.edit": "Changed a system",
  "inventory.import": "Imported into the inventory",
  "inventory.remove": "Removed from the inventory",
  "machine.merge": "Merged two machines",
  "machine.rename": "Renamed a machine",
  "policy.add": "Added a policy",
  "policy.remove": "Removed a policy",
  "rules.override": "Overrode the orchestrator's rules",
  "rules.restore": "Restored the measured rules",
  "run.cancel": "Cancelled a run",
  "run.delete": "Deleted a run",
  "run.edit": "Changed a run's title, notes or tags",
  "run.import": "Imported a file",
  "run.purge": "Deleted a run for good",
  "run.restore": "Restored a run",
  "run.resume": "Resumed a run",
  "run.submit": "Submitted a run",
  "samples.expire": "Deleted old raw samples",
  "session.end": "Signed out",
  "session.refused": "Failed to sign in",
  "session.start": "Signed in",
  "study.start": "Started a study",
  "token.create": "Made an API token",
  "token.delete": "Deleted an API token",
  "user.add": "Added a person",
  "user.change_password": "Changed their password",
  "user.disable": "Disabled an account",
  "user.enable": "Enabled an account",
  "user.reset_password": "Reset a password",
  "user.role": "Changed a role",
};

/** An action that is not listed still reads: `run.copy` would be "Run: copy". */
export function actionName(action: string): string {
  return ACTIONS[action] ?? capitalised(action.replace(".", ": ").replaceAll("_", " "));
}

export function whoActed({ actor, action }: Pick<AuditEvent, "actor" | "action">): string {
  return actor ?? (action === "agent.enrol" ? "An invited agent" : "Not signed in");
}
