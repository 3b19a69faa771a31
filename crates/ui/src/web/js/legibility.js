// Takes the ink out of one text, so that two screenshots can show whether it could be seen at all.

/** In lines: how far above and below a text the box of a badge or a message may reach. */
const BOX_MARGIN = 2;
const NO_INK = new CSSStyleSheet();

/** @type {[Element, number, number][]} */
let scrolledForText = [];
/** @type {Document | ShadowRoot | null} */
let inkedRoot = null;

/**
 * Scrolls to a text if asked, and answers with `Placed` of `pixels.rs`, or null if its ink cannot be taken out.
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
  if (!line) return { ok: null };
  // A page that is written from right to left grows to the left of where it starts.
  const { scrollWidth, clientWidth } = document.scrollingElement ?? document.documentElement;
  const growsLeft = getComputedStyle(document.body ?? document.documentElement).direction === "rtl";
  const [x, y] = [scrollX + (growsLeft ? scrollWidth - clientWidth : 0), scrollY];
  const inPage = (/** @type {Area} */ area) => {
    const { left, top, right, bottom } = overlap(area, viewportArea());
    return [left + x, top + y, right - left, bottom - top].map(Math.round);
  };
  const margin = BOX_MARGIN * line.height;
  const band = { left: line.left, right: line.right, top: line.top - margin, bottom: line.bottom + margin };
  const inkOnPicture = inksOnPictures.get(id)?.slice(0, 3).map(Math.round);
  return { ok: { line: inPage(line), band: inPage(band), window: inPage(viewportArea()), inkOnPicture } };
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
