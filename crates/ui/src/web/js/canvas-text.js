// Runs in the page's own world, and remembers the words that are drawn on each canvas, which would otherwise pass for
// absent.
(() => {
  const MOST_TEXTS = 2000;
  const [announce, Answer, Context] = [dispatchEvent, CustomEvent, CanvasRenderingContext2D.prototype];
  /** @type {WeakMap<object, Map<string, {text: string, at: DOMPoint}>>} */
  const drawn = new WeakMap();

  /** @type {(method: string, after: (context: CanvasRenderingContext2D, values: any[]) => void) => void} */
  const follow = (method, after) => {
    /** @type {ProxyHandler<Function>} */
    const handler = {
      apply: (original, self, values) => void (Reflect.apply(original, self, values), after(self, values)),
    };
    Reflect.set(Context, method, new Proxy(Reflect.get(Context, method), handler));
  };
  /** @type {(context: CanvasRenderingContext2D, x: unknown, y: unknown) => DOMPoint} */
  const pointOf = (context, x, y) => context.getTransform().transformPoint({ x: Number(x), y: Number(y) });
  /** @type {(context: CanvasRenderingContext2D, values: unknown[]) => void} */
  const write = (context, [text, x, y]) => {
    const [texts, at] = [drawn.get(context.canvas) ?? new Map(), pointOf(context, x, y)];
    if (texts.size === MOST_TEXTS) texts.delete(texts.keys().next().value);
    drawn.set(context.canvas, texts.set(`${at.x} ${at.y} ${text}`, { text: String(text), at }));
  };
  /** @type {(context: CanvasRenderingContext2D, values: number[]) => void} */
  const erase = (context, [x, y, width, height]) => {
    const texts = drawn.get(context.canvas);
    if (!texts?.size) return;
    const [from, to] = [pointOf(context, x, y), pointOf(context, x + width, y + height)];
    for (const [key, { at }] of texts)
      if ((at.x - from.x) * (at.x - to.x) <= 0 && (at.y - from.y) * (at.y - to.y) <= 0) texts.delete(key);
  };
  follow("fillText", write);
  follow("strokeText", write);
  follow("clearRect", erase);
  follow("fillRect", (context, values) => {
    const isLarge = values[2] * values[3] >= 400;
    if (isLarge && context.globalAlpha === 1 && /^#/.test(String(context.fillStyle))) erase(context, values);
  });
  follow("reset", (context) => drawn.delete(context.canvas));
  follow("drawImage", (context, [source, x, y]) => {
    if (source !== context.canvas)
      for (const { text } of drawn.get(source)?.values() ?? []) write(context, [text, x, y]);
  });

  // Setting the size clears a canvas.
  for (const side of ["width", "height"]) {
    const property = Object.getOwnPropertyDescriptor(HTMLCanvasElement.prototype, side);
    if (!property?.set) continue;
    const set = new Proxy(property.set, {
      apply: (original, canvas, values) => (drawn.delete(canvas), Reflect.apply(original, canvas, values)),
    });
    Object.defineProperty(HTMLCanvasElement.prototype, side, { ...property, set });
  }

  const answer = (/** @type {Event} */ event) => {
    const texts = [...(drawn.get(event.composedPath()[0])?.values() ?? [])];
    announce(new Answer("elenchos:drawn", { detail: texts.map(({ text }) => text).join("\n") }));
  };
  addEventListener("elenchos:ask-drawn", answer, true);
})();
