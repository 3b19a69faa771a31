// What an element passes on to its content: where that can be seen, how opaque it is, and its place in the painting.

/**
 * @typedef {object} Setting
 * @property {Area} flow Where content in the normal flow can be seen.
 * @property {Area} absolute The same for absolutely positioned content, which escapes some boxes.
 * @property {Area} fixed The same for fixed content.
 * @property {number} opacity
 * @property {Layer} layer
 * @property {Layer} stack The nearest stacking context.
 * @property {Element | null} plane
 * @property {boolean} pinned
 * @property {Patch | null} patch
 * @property {boolean} inkFromBackground The text is filled with a background, so its own colour says nothing.
 * @property {boolean} [isLeaving] It is fading out.
 * @property {boolean} [isFiltered] Its colours are changed after they are drawn.
 */

/** Below this, an element counts as transparent. */
const FAINTEST = 0.1;

/** The z-index of modal dialogs and popovers. */
const TOP_LAYER = Number.MAX_SAFE_INTEGER;

/** The root passes its overflow to the window, and so does the body when the root has none. */
function windowOverflowSource() {
  const root = document.documentElement;
  return getComputedStyle(root).overflow === "visible" && document.body ? document.body : root;
}

/** @returns {Setting} */
function documentSetting() {
  const scroller = document.scrollingElement ?? document.documentElement;
  const { direction, writingMode } = getComputedStyle(document.body ?? scroller);
  const style = /** @type {CSSStyleDeclaration} */ ({ direction, writingMode, display: "block" });
  const flow = scrollableArea(scroller, style, 0, 0);
  if (cutsOff(getComputedStyle(windowOverflowSource()).overflowX)) Object.assign(flow, { left: 0, right: innerWidth });
  const fixed = viewportArea();
  if (Math.min(innerWidth, innerHeight) < SMALLEST_WINDOW) Object.assign(flow, NOWHERE);
  const unpainted = { layer: [], stack: [], plane: null, pinned: false, patch: null, inkFromBackground: false };
  return { flow, absolute: flow, fixed, opacity: 1, ...unpainted };
}

/** @param {CSSStyleDeclaration} style */
function ownOpacity(style) {
  const { opacity, filter, maskImage } = style;
  const mask = maskImage === "none" ? [] : gradientStops(maskImage);
  if (mask.length > 0 && mask.every((stop) => stop[3] < FAINTEST)) return 0;
  if (filter === "none") return Number(opacity);
  const isSmeared = Number(/blur\(([\d.]+)px/.exec(filter)?.[1] ?? 0) >= 6;
  return isSmeared ? 0 : Number(opacity) * Number(/opacity\(([\d.]+)\)/.exec(filter)?.[1] ?? 1);
}

/**
 * Whether a card has been turned over, so that its hidden back faces the reader.
 * @param {Element} element
 */
function facesAway(element) {
  const turns = lineage(element).map((each) => new DOMMatrix(getComputedStyle(each).transform));
  return turns.reduce((inner, outer) => outer.multiply(inner)).m33 < 0;
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {DOMRect} box
 * @param {Setting} outer
 * @param {number} order The element's place in the document.
 * @param {Setting} top The document's own setting.
 * @returns {{own: Area, inner: Setting}} Where the element's box can be seen, and the setting of its content.
 */
function enter(element, style, box, outer, order, top) {
  const { display, position } = style;
  if (display === "contents") return { own: outer.flow, inner: { ...outer } };
  const isOnTop = position !== "static" && position !== "relative" && fits(element, ":modal, :popover-open");
  const around = isOnTop ? top : outer;
  const inner = { ...around, opacity: around.opacity * ownOpacity(style) };
  if (style.backfaceVisibility === "hidden" && facesAway(element)) inner.opacity = 0;

  let own = position === "fixed" ? around.fixed : position === "absolute" ? around.absolute : around.flow;
  const stencil = stencilArea(style, box);
  if (stencil) {
    own = overlap(own, stencil);
    inner.absolute = overlap(inner.absolute, stencil);
    inner.fixed = overlap(inner.fixed, stencil);
  }
  const canClip = display !== "inline" && !/^table-(row|.*group)$/.test(display);
  const isWindow =
    element === document.documentElement || (element === document.body && element === windowOverflowSource());
  inner.flow = canClip && !isWindow ? contentArea(element, style, box, own) : own;

  // Until it is scrolled to, such an element has a placeholder's size and adds nothing to the page's.
  if (style.contentVisibility === "auto" && box.top <= own.bottom + 1) inner.flow = { ...inner.flow, bottom: Infinity };

  const isTransformed = style.transform !== "none" || style.translate !== "none" || style.filter !== "none";
  if (position !== "static" || isTransformed) inner.absolute = inner.flow;
  if (isTransformed) inner.fixed = inner.flow;

  const pins = position === "fixed" || position === "sticky";
  const zIndex = isOnTop ? TOP_LAYER : parseInt(style.zIndex);
  const stacks = pins || isTransformed || !isNaN(zIndex) || style.opacity !== "1" || style.isolation === "isolate";
  if (stacks || position !== "static") inner.layer = [...around.stack, zIndex || 0, order];
  if (stacks) inner.stack = inner.layer;
  if (pins) Object.assign(inner, { plane: element, pinned: position === "fixed" });
  if (/brightness|contrast|invert|blur|url/.test(style.filter) || style.mixBlendMode !== "normal")
    inner.isFiltered = true;
  if (style.maskImage !== "none") inner.isFiltered = true;
  if (style.backgroundClip === "text") inner.inkFromBackground = true;
  return { own, inner };
}
