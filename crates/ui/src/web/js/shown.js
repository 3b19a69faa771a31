// All the text that a screenshot may show, and where parts of it are drawn. Which parts are secret is decided outside
// the browser. Unlike the reader this errs towards seeing, since faint or covered text may still be made out.

/** Stands between two pieces that may be drawn as one word. */
const SEAM = "\u2063";

/** @typedef {{start: number, end: number, node: Text | Element}} Piece An element is covered as a whole. */
/** @typedef {{x: number, y: number, width: number, height: number}} Share In fractions of the viewport. */

/**
 * Those of the last call of `shownText`.
 * @type {Piece[]}
 */
let shownPieces = [];

/**
 * What an element draws that is in no text node.
 * @param {Element} element
 */
function ownText(element) {
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
    const showsValue = !["checkbox", "radio", "range", "color"].includes(element.type);
    return showsValue ? element.value || element.placeholder : "";
  }
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map((it) => it.label).join("\n");
  if (element instanceof HTMLOptionElement || element instanceof HTMLOptGroupElement) return element.label;
  return element instanceof HTMLImageElement && element.naturalWidth === 0 ? element.alt : "";
}

/**
 * What of a box is not cut off by the viewport, or by `holder` and the elements round it.
 * @param {Area} box
 * @param {Element | null} holder
 */
function unclipped(box, holder) {
  let area = overlap(box, viewportArea());
  for (const element of lineage(holder)) {
    const style = getComputedStyle(element);
    const isBox = /^(inline-)?(block|flex|grid)$/.test(style.display) && element instanceof HTMLElement;
    const clips = /^(hidden|auto|scroll)$/.test(style.overflowX) && !fits(element, "html, body");
    if (isBox && clips) area = overlap(area, element.getBoundingClientRect());
    // It may lie outside whatever holds it.
    if (isOutOfFlow(style)) break;
  }
  return area;
}

/** @param {CSSStyleDeclaration} style */
function isOutOfFlow(style) {
  return style.position === "absolute" || style.position === "fixed";
}

/**
 * @param {Area} area
 * @returns {Share}
 */
function shareOf({ left, top, right, bottom }) {
  const [width, height] = [(right - left) / innerWidth, (bottom - top) / innerHeight];
  return { x: left / innerWidth, y: top / innerHeight, width, height };
}

/**
 * Where a frame's viewport lies, or null if it is turned, mirrored or skewed.
 * @param {HTMLElement} frame
 */
function viewportOfFrame(frame) {
  const isUpright = lineage(frame).every((element) => {
    const { transform, rotate, scale, offsetPath } = getComputedStyle(element);
    const isPlain = /^(none|matrix\([^-,]+, 0, 0, [^-].*)$/.test(transform);
    return isPlain && rotate === "none" && offsetPath === "none" && !scale.includes("-");
  });
  if (!isUpright || !(frame.offsetWidth > 0 && frame.offsetHeight > 0)) return null;
  const [box, style] = [frame.getBoundingClientRect(), getComputedStyle(frame)];
  const [across, down] = [box.width / frame.offsetWidth, box.height / frame.offsetHeight];
  const inset = (/** @type {string} */ side) =>
    parseFloat(style.getPropertyValue(`border-${side}-width`)) + parseFloat(style.getPropertyValue(`padding-${side}`));
  return shareOf({
    left: box.left + inset("left") * across,
    top: box.top + inset("top") * down,
    right: box.right - inset("right") * across,
    bottom: box.bottom - inset("bottom") * down,
  });
}

/** @returns {object} `Shown` in `secrets.rs`. */
function shownText() {
  collectClosedRoots();
  shownPieces = [];
  let text = "";
  const frames = [];
  const add = (/** @type {string} */ piece, /** @type {Text | Element} */ node) => {
    if (piece === "") return;
    shownPieces.push({ start: text.length, end: text.length + piece.length, node });
    text += piece + SEAM;
  };
  /** @type {(Node | (() => void))[]} */
  const pending = document.documentElement ? [document.documentElement] : [];
  for (let next; (next = pending.pop());) {
    if (next instanceof Text) add(next.data, next);
    else if (!(next instanceof Node)) next();
    if (!(next instanceof Element)) continue;
    const [element, { display }] = [next, getComputedStyle(next)];
    if (display === "none") continue;
    const box = Element.prototype.getBoundingClientRect.call(element);
    const isInSight = display === "contents" || isOnScreen(box);
    // Asking for these styles is what takes time on a long page.
    const generated = (/** @type {string} */ part) => (isInSight ? generatedText(getComputedStyle(element, part)) : "");
    const edge = /^(inline|contents)$/.test(display) && !fits(element, "br") ? "" : "\n";
    text += edge;
    add(generated("::before"), element);
    add(ownText(element), element);
    pending.push(() => {
      add(generated("::after"), element);
      text += edge;
    });
    if (FRAME_TAGS.has(element.localName) && element instanceof HTMLElement) {
      const [area] = areasOfElement(element);
      if (area) frames.push({ id: idOf(element), area: shareOf(area), viewport: viewportOfFrame(element) });
    }
    if (element instanceof HTMLTextAreaElement) continue;
    const isShut = element instanceof HTMLDetailsElement && !showsDetails(element);
    const children = childrenOf(element).filter((it) => !isShut || (it instanceof Element && fits(it, "summary")));
    const farOff = recordsOutOfSight(element);
    for (const child of children.reverse()) if (!farOff?.has(child)) pending.push(child);
  }
  return { text, frames };
}

/** @param {Area} box An empty one counts, since a pseudo-element may hang from it. */
function isOnScreen(box) {
  return box.right >= 0 && box.bottom >= 0 && box.left <= innerWidth && box.top <= innerHeight;
}

/** @param {Area} area */
function hasSize(area) {
  return area.right > area.left && area.bottom > area.top;
}

/** @param {Element | null} element */
function drawsContent(element) {
  for (const holder of lineage(element)) {
    if (getComputedStyle(holder).opacity === "0") return false;
    if (fits(holder, ":modal, :popover-open")) break;
  }
  return element !== null && getComputedStyle(element).visibility === "visible";
}

/** @param {Element} element */
function areasOfElement(element) {
  const holder = isOutOfFlow(getComputedStyle(element)) ? null : parentOf(element);
  const box = Element.prototype.getBoundingClientRect.call(element);
  return drawsContent(element) ? [unclipped(box, holder)].filter(hasSize) : [];
}

/**
 * @param {Piece} piece
 * @param {number} from
 * @param {number} to
 * @returns {Area[]}
 */
function areasOfPiece({ start, end, node }, from, to) {
  if (node instanceof Text) {
    const holder = parentOf(node);
    // A text that has changed since it was read has its secret in another place, if at all.
    const isSame = node.length === end - start;
    const lines = isSame
      ? rectsOfText(node, Math.max(from, start) - start, Math.min(to, end) - start)
      : rectsOfText(node);
    return drawsContent(holder) ? lines.map((line) => unclipped(line, holder)).filter(hasSize) : [];
  }
  const drawn = ["::before", "::after"].map((part) => getComputedStyle(node, part)).filter(generatedText);
  // No script can ask where a pseudo-element is. One in the flow is within its element's width, or runs on from there.
  if (drawn.length === 0) return areasOfElement(node);
  if (drawn.some(isOutOfFlow) || getComputedStyle(node).display === "contents") return [viewportArea()];
  const overflows = node.scrollWidth > node.clientWidth;
  return areasOfElement(node).map((area) => (overflows ? { ...area, left: 0, right: innerWidth } : area));
}

/**
 * Where these stretches of the last `shownText` are drawn.
 * @param {[number, number][]} stretches In order.
 */
function placesOfText(stretches) {
  let first = 0;
  return stretches.flatMap(([from, to]) => {
    while (shownPieces[first]?.end <= from) first++;
    let last = first;
    while (shownPieces[last]?.start < to) last++;
    return shownPieces.slice(first, last).flatMap((piece) => areasOfPiece(piece, from, to).map(shareOf));
  });
}
