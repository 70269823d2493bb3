import { Code } from "@mantine/core";

/** The server's sentences put commands in backticks. */
export function WithCode({ children }: { children: string }) {
  return children
    .split(/`([^`]+)`/)
    .map((part, index) => (index % 2 === 1 ? <Code key={index}>{part}</Code> : part));
}
