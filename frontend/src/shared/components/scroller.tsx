import { useEffect, useRef, useState, type ComponentProps } from "react";

interface Props extends ComponentProps<"div"> {
  /** What it holds. */
  label: string;
}

/** Scrolls what does not fit. It is a tab stop, for the arrow keys, only while there is any. */
export function Scroller({ label, style, ...rest }: Props) {
  const box = useRef<HTMLDivElement>(null);
  const [overflows, setOverflows] = useState(false);
  useEffect(() => {
    const element = box.current!;
    const observer = new ResizeObserver(() =>
      setOverflows(
        element.scrollWidth > element.clientWidth || element.scrollHeight > element.clientHeight,
      ),
    );
    for (const each of [element, ...element.children]) observer.observe(each);
    return () => observer.disconnect();
  }, []);
  return (
    <div
      ref={box}
      style={{ position: "relative", overflow: "auto", ...style }}
      {...(overflows && { tabIndex: 0, role: "group", "aria-label": `${label}, scrollable` })}
      {...rest}
    />
  );
}
