let context: CanvasRenderingContext2D | null = null;

/** In pixels, in the page's font. SVG text does not wrap or push its neighbours aside. */
export function textWidth(text: string, fontSize: number, weight = 400): number {
  context ??= document.createElement("canvas").getContext("2d");
  if (!context) return text.length * fontSize * 0.62;
  context.font = `${weight} ${fontSize}px ${getComputedStyle(document.body).fontFamily}`;
  return context.measureText(text).width;
}
