import {
  useState,
  type ComponentProps,
  type KeyboardEvent,
  type ReactNode,
  type Ref,
  type SyntheticEvent,
} from "react";

import classes from "./frame.module.css";

const MARK = "[data-mark]";
const HOW = "Arrow keys move between the points.";

interface Readout {
  text: string;
  /** Its place across the frame, from 0 to 1. */
  across: number;
  top: number;
}

interface Props {
  label: string;
  ref?: Ref<HTMLDivElement>;
  children: ReactNode;
}

/** One tab stop for a whole chart. Arrow keys visit its `Mark`s, which read out as on a hover. */
export function ChartFrame({ label, ref, children }: Props) {
  const [readout, setReadout] = useState<Readout | null>(null);
  const show = (event: SyntheticEvent<HTMLElement>) => setReadout(readoutOf(event));
  const hide = () => setReadout(null);
  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-element-interactions
    <div
      ref={ref}
      role="group"
      aria-roledescription="chart"
      aria-label={label}
      // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex
      tabIndex={0}
      className={classes.frame}
      onKeyDown={(event) => (event.key === "Escape" ? hide() : moveFocus(event))}
      onFocus={show}
      onBlur={hide}
      onPointerOver={show}
      onPointerLeave={({ pointerType }) => pointerType === "mouse" && hide()}
    >
      {children}
      {readout && (
        <div
          aria-hidden
          data-readout
          className={classes.readout}
          // Shifted by the same share of its own width, it never leaves the frame.
          style={{
            top: readout.top,
            left: `${100 * readout.across}%`,
            translate: `${-100 * readout.across}% calc(-100% - 6px)`,
          }}
        >
          {readout.text}
        </div>
      )}
    </div>
  );
}

function readoutOf({ target, currentTarget: frame, type }: SyntheticEvent<HTMLElement>) {
  if (target === frame && type === "focus" && frame.matches(":focus-visible"))
    return { text: HOW, across: 1, top: 34 };
  const mark = (target as Element).closest(MARK);
  if (!mark) return null;
  const [outer, { x, y, width }] = [frame.getBoundingClientRect(), mark.getBoundingClientRect()];
  const across = (x + width / 2 - outer.x) / outer.width;
  return { text: mark.getAttribute("data-mark") ?? "", across, top: y - outer.y };
}

function moveFocus(event: KeyboardEvent<HTMLElement>) {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const marks = [...event.currentTarget.querySelectorAll<SVGElement>(MARK)];
  const at = marks.findIndex((mark) => mark === event.target);
  const [next, previous] = [Math.min(at + 1, marks.length - 1), Math.max(at - 1, 0)];
  const to = {
    ArrowRight: next,
    ArrowDown: next,
    ArrowLeft: previous,
    ArrowUp: previous,
    Home: 0,
    End: marks.length - 1,
  }[event.key];
  if (to === undefined) return;
  event.preventDefault();
  marks[to]?.focus();
}

interface MarkProps extends ComponentProps<"g"> {
  /** Its figures, in words. */
  label: string;
  /** Its own text names it, so that it can be called by what it shows. */
  hasText?: boolean;
  onOpen?: () => void;
}

/** A point, bar or row inside a `ChartFrame`. */
export function Mark({ label, hasText = false, onOpen, ...drawing }: MarkProps) {
  const opening = onOpen && {
    role: "button",
    cursor: "pointer",
    onClick: onOpen,
    onKeyDown: (event: KeyboardEvent) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      onOpen();
    },
  };
  const naming = { [hasText ? "aria-description" : "aria-label"]: label };
  return <g data-mark={label} role="img" tabIndex={-1} {...naming} {...opening} {...drawing} />;
}
