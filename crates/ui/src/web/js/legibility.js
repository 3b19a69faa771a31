// Takes the ink out of one text, so that two screenshots can show whether it could be seen at all.

const NO_INK = new CSSStyleSheet();

/** @type {[Element, number, number][]} */
let scrolledForText = [];
/** @type {Document | ShadowRoot | null} */
let inkedRoot = null;

/**
 * Scrolls to a text if asked, and answers where its first line is, or null if its ink cannot be taken out.
 * @param {number} id
 * @param {ScrollLogicalPosition | null} block
 */
async function placeText(id, block) {
  const text = nodeOf(id);
  if (!(text instanceof Text) || text.parentElement instanceof SVGElement) return { ok: null };
  const [{ top = 0, bottom = 0, left = 0 } = {}] = rectsOfText(text);
  if (block || top < 0 || bottom > innerHeight || left < 0 || left > innerWidth) {
    if (scrolledForText.length === 0) scrolledForText = lineage(text).map((it) => [it, it.scrollLeft, it.scrollTop]);
    pauseFlashes(true);
    bringIntoView(text, block ?? "center");
    await nextFrame();
  }
  const [line] = rectsOfText(text);
  const scale = devicePixelRatio * (visualViewport?.scale ?? 1);
  return {
    ok: line ? rectOf(new DOMRect(line.x * scale, line.y * scale, line.width * scale, line.height * scale)) : null,
  };
}

/** @param {number} id */
function removeInk(id) {
  const text = nodeOf(id);
  const root = text?.getRootNode();
  if (!(text instanceof Text) || !(root instanceof Document || root instanceof ShadowRoot)) return GONE;
  // A text that is filled with a background has no ink to take out, so it is given some.
  const isFilled = lineage(text).some((it) => getComputedStyle(it).backgroundClip === "text");
  const ink = isFilled ? "#f0f" : "transparent";
  NO_INK.replaceSync(`::highlight(elenchos-ink) { color: ${ink}; -webkit-text-fill-color: ${ink}; text-shadow: none }`);
  inkedRoot = root;
  root.adoptedStyleSheets.push(NO_INK);
  const span = new StaticRange({ startContainer: text, startOffset: 0, endContainer: text, endOffset: text.length });
  CSS.highlights.set("elenchos-ink", new Highlight(span));
  return { ok: null };
}

function restoreInk() {
  CSS.highlights.delete("elenchos-ink");
  if (inkedRoot) inkedRoot.adoptedStyleSheets = inkedRoot.adoptedStyleSheets.filter((sheet) => sheet !== NO_INK);
  inkedRoot = null;
  return { ok: null };
}

async function scrollBack() {
  const places = scrolledForText.splice(0);
  for (const [element, left, top] of places) element.scrollTo({ left, top, behavior: "instant" });
  if (places.length > 0) await nextFrame();
  pauseFlashes(false);
  return { ok: null };
}
