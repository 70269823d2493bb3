import { Button, Group } from "@mantine/core";
import { createContext, lazy, Suspense, useContext, useState, type ReactNode } from "react";

import classes from "./exportable.module.css";

const ExportDialog = lazy(() => import("./export-dialog"));
const HasButton = createContext(false);

/** Everything inside is what its `ExportButton` exports. */
export function ExportScope({ children }: { children: ReactNode }) {
  return (
    <HasButton value>
      <div className={classes.scope} data-export-scope>
        {children}
      </div>
    </HasButton>
  );
}

export function ExportButton({ title }: { title: string }) {
  const [opener, setOpener] = useState<HTMLElement | null>(null);
  const content = opener?.closest("[data-export-scope]");
  const close = () => {
    opener?.focus({ preventScroll: true });
    setOpener(null);
  };
  return (
    <>
      <Button
        className={classes.button}
        variant="subtle"
        size="compact-sm"
        onClick={(event) => setOpener(event.currentTarget)}
      >
        Export
      </Button>
      <Suspense>
        {content && <ExportDialog title={title} content={content} onClose={close} />}
      </Suspense>
    </>
  );
}

/** Gives a table or a chart an Export button, unless its section has one. */
export function Exportable({ title, children }: { title: string; children: ReactNode }) {
  if (useContext(HasButton)) return children;
  return (
    <ExportScope>
      {children}
      <Group justify="flex-end" mt={4}>
        <ExportButton title={title} />
      </Group>
    </ExportScope>
  );
}
