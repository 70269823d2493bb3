import { expect, test } from "vitest";

import { actionName, whoActed } from "./audit-wording";

test("an action reads as words, whether or not it is listed", () => {
  expect(actionName("user.reset_password")).toBe("Reset a password");
  expect(actionName("widget.take_apart")).toBe("Widget: take apart");
});

test("an event with no actor does not pass for a person's", () => {
  expect(whoActed({ actor: null, action: "agent.enrol" })).toBe("An invited agent");
  expect(whoActed({ actor: null, action: "session.refused" })).toBe("Not signed in");
});
