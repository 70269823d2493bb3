// Charts are SVG but their titles and legends are HTML. This redraws both as plain SVG, since
// papers' tools cannot read the foreignObject that the usual libraries wrap HTML in.

const SVG = "http://www.w3.org/2000/svg";
const SCHEME = "data-mantine-color-scheme";
const CONTROLS =
  "[data-readout], .mantine-InputWrapper-root, .mantine-SegmentedControl-root, " +
  ".mantine-Button-root, .mantine-VisuallyHidden-root, .recharts-tooltip-wrapper";
const FONT = ["font-family", "font-size", "font-weight", "font-style"];
const PAINT = [
  ...FONT,
  "fill",
  "fill-opacity",
  "stroke",
  "stroke-width",
  "stroke-opacity",
  "stroke-dasharray",
  "opacity",
  "paint-order",
  "text-anchor",
];
const MARGIN = 12;
const PNG_SCALE = 3;
// Browsers refuse a larger canvas.
const LONGEST_PNG_SIDE = 16_000;

export interface Picture {
  svg: string;
  width: number;
  height: number;
}

/** Always in the light colours, for print. */
export function pictureOf(root: Element): Picture {
  const page = document.documentElement;
  const scheme = page.getAttribute(SCHEME) ?? "light";
  page.setAttribute(SCHEME, "light");
  try {
    const drawing = new Drawing();
    for (const child of root.childNodes) drawing.add(child);
    return drawing.finish();
  } finally {
    page.setAttribute(SCHEME, scheme);
  }
}

export async function asPng({ svg, width, height }: Picture): Promise<Blob> {
  const image = new Image();
  image.src = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(svg)}`;
  await image.decode();
  const scale = Math.min(PNG_SCALE, LONGEST_PNG_SIDE / Math.max(width, height));
  const canvas = new OffscreenCanvas(Math.ceil(width * scale), Math.ceil(height * scale));
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob({ type: "image/png" });
}

class Drawing {
  private readonly shapes: Element[] = [];
  private readonly boxes: DOMRect[] = [];

  add(node: Node) {
    if (node instanceof Text) return this.addText(node);
    if (!(node instanceof Element) || node.matches(CONTROLS)) return;
    const style = getComputedStyle(node);
    if (style.display === "none" || style.visibility === "hidden") return;
    const box = node.getBoundingClientRect();
    if (node instanceof SVGSVGElement) return this.addSvg(node, box);
    this.addBox(box, style);
    const closed = node instanceof HTMLDetailsElement && !node.open;
    if (!closed) for (const child of node.childNodes) this.add(child);
  }

  finish(): Picture {
    const edge = (side: "left" | "top" | "right" | "bottom", outermost: typeof Math.min) =>
      this.boxes.map((box) => box[side]).reduce((a, b) => outermost(a, b));
    const [x, y] = [edge("left", Math.min) - MARGIN, edge("top", Math.min) - MARGIN];
    const width = Math.ceil(edge("right", Math.max) + MARGIN - x);
    const height = Math.ceil(edge("bottom", Math.max) + MARGIN - y);
    const root = shape("svg", { width, height, viewBox: `${x} ${y} ${width} ${height}` });
    root.append(shape("rect", { x, y, width, height, fill: "white" }));
    for (const each of this.shapes) root.append(each);
    return { svg: new XMLSerializer().serializeToString(root), width, height };
  }

  private draw(element: Element, box: DOMRect) {
    this.shapes.push(element);
    this.boxes.push(box);
  }

  private addBox(box: DOMRect, style: CSSStyleDeclaration) {
    const { x, y, width, height, right, bottom } = box;
    if (width === 0 || height === 0) return;
    const fill = plainColour(style.backgroundColor);
    const rx = Math.min(parseFloat(style.borderTopLeftRadius) || 0, width / 2, height / 2);
    if (fill !== "none") this.draw(shape("rect", { x, y, width, height, rx, fill }), box);
    const sides = {
      top: [x, y, right, y],
      right: [right, y, right, bottom],
      bottom: [x, bottom, right, bottom],
      left: [x, y, x, bottom],
    };
    for (const [side, ends] of Object.entries(sides)) {
      const thickness = parseFloat(style.getPropertyValue(`border-${side}-width`));
      const stroke = plainColour(style.getPropertyValue(`border-${side}-color`));
      if (thickness > 0 && stroke !== "none")
        this.draw(
          shape("path", { d: `M${ends.join(" ")}`, stroke, "stroke-width": thickness }),
          box,
        );
    }
  }

  private addSvg(source: SVGSVGElement, box: DOMRect) {
    const copy = source.cloneNode(true) as SVGSVGElement;
    const copies = [copy, ...copy.querySelectorAll("*")];
    [source, ...source.querySelectorAll("*")].forEach((original, index) => {
      const style = getComputedStyle(original);
      for (const name of ["class", "style"]) copies[index]?.removeAttribute(name);
      for (const name of PAINT) {
        const value = style.getPropertyValue(name);
        const isColour = (name === "fill" || name === "stroke") && !value.startsWith("url");
        copies[index]?.setAttribute(name, isColour ? plainColour(value) : value);
      }
    });
    for (const name of ["x", "y", "width", "height"] as const)
      copy.setAttribute(name, String(box[name]));
    copy.setAttribute("overflow", "visible");
    this.draw(copy, box);
  }

  private addText(node: Text) {
    if (!node.parentElement) return;
    const style = getComputedStyle(node.parentElement);
    const font = Object.fromEntries(FONT.map((name) => [name, style.getPropertyValue(name)]));
    for (const { words, box } of linesOf(node)) {
      const line = shape("text", {
        ...font,
        x: box.x,
        y: box.y + box.height / 2 + 0.35 * parseFloat(style.fontSize),
        fill: plainColour(style.color),
        // The reader's fonts may be wider than ours.
        textLength: box.width,
        lengthAdjust: "spacingAndGlyphs",
      });
      line.textContent = style.textTransform === "uppercase" ? words.toUpperCase() : words;
      this.draw(line, box);
    }
  }
}

/** The text's words, joined into the lines that the browser broke them into. */
function linesOf(node: Text): { words: string; box: DOMRect }[] {
  const lines: { start: number; end: number; top: number }[] = [];
  const boxOf = (start: number, end: number) => {
    const range = new Range();
    range.setStart(node, start);
    range.setEnd(node, end);
    return range.getBoundingClientRect();
  };
  // A line can break after a hyphen or a dash too.
  for (const { index, 0: word } of node.data.matchAll(/[^\s\-–]+[-–]?|[-–]/g)) {
    const [{ top }, line] = [boxOf(index, index + word.length), lines.at(-1)];
    if (line && Math.abs(line.top - top) < 2) line.end = index + word.length;
    else lines.push({ start: index, end: index + word.length, top });
  }
  return lines
    .map(({ start, end }) => ({ words: node.data.slice(start, end), box: boxOf(start, end) }))
    .filter(({ box }) => box.width > 0);
}

const plainColours = new Map<string, string>();

/** As `rgb()` over white, which every reader knows, unlike the `oklch()` that CSS may give. */
function plainColour(colour: string): string {
  if (colour === "none" || colour === "rgba(0, 0, 0, 0)") return "none";
  if (colour.startsWith("rgb(")) return colour;
  if (!plainColours.has(colour)) {
    const paint = new OffscreenCanvas(1, 1).getContext("2d");
    if (!paint) return colour;
    for (const layer of ["white", colour]) {
      paint.fillStyle = layer;
      paint.fillRect(0, 0, 1, 1);
    }
    plainColours.set(colour, `rgb(${paint.getImageData(0, 0, 1, 1).data.slice(0, 3).join(", ")})`);
  }
  return plainColours.get(colour) ?? colour;
}

function shape(name: string, attributes: Record<string, string | number>): Element {
  const element = document.createElementNS(SVG, name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, String(value));
  return element;
}
