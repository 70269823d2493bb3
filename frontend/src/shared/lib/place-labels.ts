export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface Pin {
  x: number;
  y: number;
  labelWidth: number;
  /** Placed before any pin that does not lead. */
  leads?: boolean;
}

export interface Placement extends Box {
  /** Far enough from its point to need a line to it. */
  distant: boolean;
}

const HEIGHT = 15;
const MARK_RADIUS = 6;
const GAPS = [9, 22, 38, 56, 78];
const DIRECTIONS = [
  [1, 0],
  [-1, 0],
  [0, -1],
  [0, 1],
  [1, -1],
  [1, 1],
  [-1, -1],
  [-1, 1],
] as const;

/** Puts each label as near its point as it fits. No room gives null. */
export function placeLabels(pins: Pin[], bounds: Box): (Placement | null)[] {
  const marks = pins.map(({ x, y }) => ({
    x: x - MARK_RADIUS,
    y: y - MARK_RADIUS,
    width: 2 * MARK_RADIUS,
    height: 2 * MARK_RADIUS,
  }));
  const taken: Box[] = [...marks];
  const placed: (Placement | null)[] = pins.map(() => null);
  const rounds = [true, false].flatMap((leading) => GAPS.map((gap) => ({ leading, gap })));
  for (const { leading, gap } of rounds) {
    for (const [index, pin] of pins.entries()) {
      if (placed[index] || Boolean(pin.leads) !== leading) continue;
      const box = candidates(pin, gap).find(
        (each) =>
          contains(bounds, each) &&
          !taken.some((other) => overlaps(each, other)) &&
          !leaderOf(pin, each).some((step) => placed.some((it) => it && overlaps(step, it))),
      );
      if (!box) continue;
      taken.push(box, ...leaderOf(pin, box));
      // Beside another point too, a label would seem to be that one's.
      const reach = grown(box, gap);
      placed[index] = {
        ...box,
        distant: gap !== GAPS[0] || marks.filter((mark) => overlaps(reach, mark)).length > 1,
      };
    }
  }
  return placed;
}

/** The point of the box that is nearest to the pin. */
export function nearestEdge(box: Box, { x, y }: { x: number; y: number }) {
  return {
    x: Math.min(Math.max(x, box.x), box.x + box.width),
    y: Math.min(Math.max(y, box.y), box.y + box.height),
  };
}

export function overlaps(a: Box, b: Box): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

/** Steps along the line from a pin to its label, so that no other label is laid across it. */
function leaderOf(pin: Pin, box: Box): Box[] {
  const edge = nearestEdge(box, pin);
  const [dx, dy] = [edge.x - pin.x, edge.y - pin.y];
  const count = Math.floor(Math.hypot(dx, dy) / (2 * MARK_RADIUS));
  return Array.from({ length: count }, (_, index) => {
    const share = (index + 1) / (count + 1);
    return { x: pin.x + share * dx, y: pin.y + share * dy, width: 1, height: 1 };
  });
}

function candidates({ x, y, labelWidth }: Pin, gap: number): Box[] {
  return DIRECTIONS.map(([across, down]) => {
    const step = across && down ? gap * 0.75 : gap;
    return {
      x: x + across * step + ((across - 1) * labelWidth) / 2,
      y: y + down * step + ((down - 1) * HEIGHT) / 2,
      width: labelWidth,
      height: HEIGHT,
    };
  });
}

function grown({ x, y, width, height }: Box, by: number): Box {
  return { x: x - by, y: y - by, width: width + 2 * by, height: height + 2 * by };
}

function contains(outer: Box, inner: Box): boolean {
  return (
    inner.x >= outer.x &&
    inner.y >= outer.y &&
    inner.x + inner.width <= outer.x + outer.width &&
    inner.y + inner.height <= outer.y + outer.height
  );
}
