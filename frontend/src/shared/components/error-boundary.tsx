import { Alert, Button, Group } from "@mantine/core";
import { Component, type ReactNode } from "react";

/** Also catches a script that cannot be fetched because the server stopped or was upgraded. */
export class ErrorBoundary extends Component<{ children: ReactNode }, { error: unknown }> {
  state = { error: null };

  static getDerivedStateFromError(error: unknown) {
    return { error };
  }

  render() {
    if (this.state.error === null) return this.props.children;
    return (
      <Alert color="red" title="This could not be shown">
        <Group justify="space-between">
          Check that the pqlab server is running, then reload. ({String(this.state.error)})
          <Button variant="default" size="xs" onClick={() => window.location.reload()}>
            Reload
          </Button>
        </Group>
      </Alert>
    );
  }
}
