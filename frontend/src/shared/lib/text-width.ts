let context: CanvasRenderingContext2D | null = null;

/** In pixels, in the page's font. SVG text does not wrap or push its neighbours aside. */
export function textWidth(text: string, fontSize: number, weight = 400): number {
  context ??= document.createElement("canvas").getContext("2d");
  if (!context) return text.length * fontSize * 0.62;
  context.font = `${weight} ${fontSize}px ${getComputedStyle(document.body).fontFamily}`;
  return context.measureText(text).width;
}

/** With an ellipsis in place of what does not fit. */
export function shortened(text: string, room: number, fontSize: number): string {
  if (textWidth(text, fontSize) <= room) return text;
  let kept = text;
  while (kept && textWidth(`${kept}…`, fontSize) > room) kept = kept.slice(0, -1);
  return `${kept.trimEnd()}…`;
}
