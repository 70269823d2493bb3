import { Button, Dialog, Menu, Text } from "@mantine/core";
import { Link } from "react-router";

import { allows, useIdentityQuery } from "@/api/identity";
import { Failure } from "@/shared/components/query-view";

import { useSignOut } from "./api/session";

export function AccountMenu() {
  const identity = useIdentityQuery().data;
  const signOut = useSignOut();
  if (!identity?.role) return null;
  const signedIn = identity.state === "signed_in";
  return (
    <>
      <Menu position="bottom-end" width={220}>
        <Menu.Target>
          <Button variant="default" h={34} px="sm" rightSection={<span aria-hidden>▾</span>}>
            <Text span inherit truncate maw="min(120px, 30vw)" lh={1.4}>
              {identity.name ?? "Team"}
            </Text>
          </Button>
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Label>{signedIn ? `Your role: ${identity.role}` : "Accounts are off"}</Menu.Label>
          {signedIn && (
            <Menu.Item component={Link} to="/account">
              Account and API tokens
            </Menu.Item>
          )}
          {allows(identity, "admin") && (
            <>
              <Menu.Item component={Link} to="/admin/people">
                People
              </Menu.Item>
              <Menu.Item component={Link} to="/admin/audit">
                Audit trail
              </Menu.Item>
            </>
          )}
          {signedIn && (
            <>
              <Menu.Divider />
              <Menu.Item onClick={() => signOut.mutate()}>Sign out</Menu.Item>
            </>
          )}
        </Menu.Dropdown>
      </Menu>
      <Dialog opened={signOut.isError} onClose={signOut.reset} withCloseButton p={0}>
        {signOut.error && <Failure title="You are still signed in" error={signOut.error} />}
      </Dialog>
    </>
  );
}
