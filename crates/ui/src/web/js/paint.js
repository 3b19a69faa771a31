// Colours and painting order: what lies behind a text, and what lies on top of it.

/** @typedef {[number, number, number, number]} Colour Red, green and blue up to 255, and alpha up to 1. */
/** @typedef {number[]} Layer A z-index and a place in the document for each stacking context, outermost first. */
/**
 * A filled box.
 * @typedef {object} Patch
 * @property {Area} area
 * @property {Colour | null} colour Null for a picture.
 * @property {Layer} layer
 * @property {number} order Its place in the document.
 * @property {Element | null} plane The scroller or pinned element that it moves with.
 * @property {Colour[]} [stops] Those of a gradient.
 * @property {boolean} [isCanvas] It is the background of the whole document.
 * @property {Patch | null} outer The nearest patch of an ancestor.
 */

/** Colours this close in every channel look the same. */
const SAME_COLOUR = 14;
/** Even thin letters can be read when one channel differs by this much. */
const CLEAR_CONTRAST = 64;
const BAND_HEIGHT = 128;

/** @type {Map<string, Colour>} */
const colours = new Map();
/** @type {OffscreenCanvasRenderingContext2D | null} */
let palette = null;

/**
 * @param {string} css A computed colour.
 * @returns {Colour}
 */
function parseColour(css) {
  let colour = colours.get(css);
  if (colour) return colour;
  if (css.startsWith("rgb")) {
    const [red, green, blue, alpha = 1] = (css.match(/[\d.]+/g) ?? []).map(Number);
    colour = [red, green, blue, alpha];
  } else {
    // Drawing converts from any colour space.
    palette ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    if (!palette) return [0, 0, 0, 1];
    palette.clearRect(0, 0, 1, 1);
    palette.fillStyle = css;
    palette.fillRect(0, 0, 1, 1);
    const [red, green, blue, alpha] = palette.getImageData(0, 0, 1, 1).data;
    colour = [red, green, blue, alpha / 255];
  }
  colours.set(css, colour);
  return colour;
}

/**
 * @param {Colour} top
 * @param {Colour} under
 * @returns {Colour}
 */
function blend(top, under) {
  const mix = (/** @type {number} */ channel) => top[channel] * top[3] + under[channel] * (1 - top[3]);
  return [mix(0), mix(1), mix(2), 1];
}

/**
 * @param {Colour} colour
 * @param {number} opacity
 * @returns {Colour}
 */
function faded([red, green, blue, alpha], opacity) {
  return [red, green, blue, alpha * opacity];
}

/**
 * @param {Colour} a
 * @param {Colour} b
 */
function looksSame(a, b) {
  return [0, 1, 2].every((channel) => Math.abs(a[channel] - b[channel]) < SAME_COLOUR);
}

/**
 * @param {string} image
 * @returns {Colour[]}
 */
function gradientStops(image) {
  if (image.includes("url(")) return [];
  return (image.match(/\b(?:rgba?|(?:ok)?l(?:ab|ch)|color)\([^()]*\)/g) ?? []).map(parseColour);
}

/**
 * The element's background: a colour, null for a picture, or undefined for none.
 * @param {CSSStyleDeclaration} style
 * @returns {Colour | null | undefined}
 */
function backgroundOf(style) {
  if (style.backgroundImage !== "none") {
    const stops = gradientStops(style.backgroundImage);
    return stops.length > 0 && stops.every((stop) => stop[3] === 1 && looksSame(stop, stops[0])) ? stops[0] : null;
  }
  const colour = parseColour(style.backgroundColor);
  return colour[3] > 0 ? colour : undefined;
}

/**
 * Positive if `a` is painted over `b`.
 * @param {Layer} a
 * @param {Layer} b
 */
function compareLayers(a, b) {
  const shared = Math.min(a.length, b.length);
  for (let index = 0; index < shared; index++) if (a[index] !== b[index]) return a[index] - b[index];
  if (a.length === b.length) return 0;
  return a.length > shared ? (a[shared] < 0 ? -1 : 1) : b[shared] < 0 ? 1 : -1;
}

/**
 * @param {Patch} a
 * @param {Patch} b
 */
function comparePatches(a, b) {
  return compareLayers(a.layer, b.layer) || a.order - b.order;
}

/**
 * @param {Area} area
 * @param {number} x
 * @param {number} y
 */
function holdsPoint(area, x, y) {
  return x >= area.left && x <= area.right && y >= area.top && y <= area.bottom;
}

/** @param {Area} area */
function fillsWindow({ left, top, right, bottom }) {
  return left <= 1 && top <= 1 && right >= innerWidth - 20 && bottom >= innerHeight - 20;
}

/** The patches of a document, indexed by height so that a long page costs no more for each text than a short one. */
class Painting {
  /** @param {Colour | null} canvas What is behind everything. */
  constructor(canvas) {
    this.canvas = canvas;
    /** @type {Map<number, Patch[]>} */
    this.bands = new Map();
    /** @type {Patch[]} */
    this.tall = [];
    /** @type {Patch[]} Opaque, pinned, and as large as the window. */
    this.curtains = [];
    /** @type {Patch[]} */
    this.pinned = [];
  }

  /**
   * @param {Patch} patch
   * @param {boolean} pinned
   */
  add(patch, pinned) {
    const { top, bottom } = patch.area;
    if (pinned && this.pinned.length < 50) this.pinned.push(patch);
    if (pinned && fillsWindow(patch.area) && (patch.colour?.[3] ?? 0) > 0.97) this.curtains.push(patch);
    if (bottom - top > 40 * BAND_HEIGHT) return void this.tall.push(patch);
    for (let band = Math.floor(top / BAND_HEIGHT); band * BAND_HEIGHT <= bottom; band++) {
      const patches = this.bands.get(band);
      if (patches) patches.push(patch);
      else this.bands.set(band, [patch]);
    }
  }

  /**
   * The patches at a point, lowest first.
   * @param {number} x
   * @param {number} y
   */
  at(x, y) {
    const near = [...this.tall, ...(this.bands.get(Math.floor(y / BAND_HEIGHT)) ?? [])];
    return near.filter((patch) => holdsPoint(patch.area, x, y)).sort(comparePatches);
  }

  /**
   * The colour of the canvas with these patches on it, or null where a picture shows.
   * @param {Patch[]} patches
   */
  colourUnder(patches) {
    let colour = this.canvas;
    for (const { colour: top } of patches) colour = top && (top[3] === 1 ? top : colour && blend(top, colour));
    return colour;
  }

  /**
   * Whether an ink stands out on these patches whatever a picture among them shows, as on a frosted card.
   * @param {Colour} ink
   * @param {Patch[]} patches
   */
  showsOnAnyPicture(ink, patches) {
    const [onBlack, onWhite] = [0, 255].map((level) => {
      /** @type {Colour} */
      const picture = [level, level, level, 1];
      const ground = patches.reduce((under, { colour }) => (colour ? blend(colour, under) : picture), picture);
      return blend(ink, ground).map((value, channel) => value - ground[channel]);
    });
    return [0, 1, 2].some((it) => {
      const steps = [onBlack[it], onWhite[it]];
      return Math.min(...steps) >= CLEAR_CONTRAST || Math.max(...steps) <= -CLEAR_CONTRAST;
    });
  }

  /**
   * Whether something lies on a text that may hide it, where it is now or where scrolling would leave it.
   * @param {Area} area
   * @param {{layer: Layer, plane: Element | null, patch: Patch | null}} where
   * @param {number} scrollLeft How much further down the page can be scrolled.
   */
  mayHide(area, { layer, plane, patch }, scrollLeft) {
    const [x, y] = [(area.left + area.right) / 2, (area.top + area.bottom) / 2];
    const isDense = (/** @type {Patch} */ it) => (it.colour?.[3] ?? 1) > 0.85 && compareLayers(it.layer, layer) > 0;
    const atEnd = plane ? [] : this.pinned.filter((it) => holdsPoint(it.area, x, y - scrollLeft));
    const over = [...this.at(x, y), ...atEnd].filter(isDense);
    const own = new Set();
    for (let outer = patch; outer && over.length > 0; outer = outer.outer) own.add(outer);
    return over.some((it) => !own.has(it));
  }

  /**
   * How a text at this place fares: whether something opaque lies on it, and what is behind it.
   * @param {Area} area
   * @param {{layer: Layer, plane: Element | null, patch: Patch | null}} where
   */
  surroundings(area, { layer, plane, patch }) {
    const [x, y] = [(area.left + area.right) / 2, (area.top + area.bottom) / 2];
    const own = [];
    for (let outer = patch; outer; outer = outer.outer) own.unshift(outer);
    const ancestors = new Set(own);
    const others = this.at(x, y).filter((other) => !ancestors.has(other));
    const isOver = (/** @type {Patch} */ other) => !ancestors.has(other) && compareLayers(other.layer, layer) > 0;
    const hides = (/** @type {Patch} */ other) =>
      (other.colour?.[3] ?? 0) > 0.97 &&
      holdsPoint(other.area, area.left + 2, y) &&
      holdsPoint(other.area, area.right - 2, y);
    // Content that is scrolled out of its box lies elsewhere now, but will have the box behind it when it is read.
    const behind = own.filter((outer) => outer.plane !== plane || holdsPoint(outer.area, x, y));
    behind.push(...others.filter((other) => other.plane === plane && !isOver(other)));
    // A negative z-index puts content under the backgrounds of its ancestors, up to its stacking context.
    const sunk = layer.findIndex((value, index) => index % 2 === 0 && value < 0);
    const isSunkUnder = (/** @type {Patch} */ outer) =>
      sunk >= 0 && !outer.isCanvas && outer.order > (layer[sunk - 1] ?? 0) && outer.order < layer[sunk + 1];
    return {
      covered:
        own.some((outer) => isSunkUnder(outer) && hides(outer)) ||
        this.curtains.some(isOver) ||
        others.some((other) => other.plane === plane && isOver(other) && hides(other)),
      backdrop: this.colourUnder(behind.sort(comparePatches)),
      behind,
      // A pinned text with no background of its own shows whatever scrolls by.
      passing: others.filter((other) => other.plane !== plane && !isOver(other)),
    };
  }
}

/**
 * What is behind the whole document.
 * @param {Colour | null} outside What shows through a frame, or null if that is a picture.
 */
function canvasColour(outside) {
  const root = getComputedStyle(document.documentElement);
  const schemes = `${root.colorScheme} ${document.querySelector("meta[name=color-scheme]")?.getAttribute("content")}`;
  const isDark =
    schemes.includes("dark") && (!schemes.includes("light") || matchMedia("(prefers-color-scheme: dark)").matches);
  /** @type {Colour | null} */
  const base = isDark ? [18, 18, 18, 1] : outside;
  const ofRoot = backgroundOf(root);
  const own = ofRoot === undefined && document.body ? backgroundOf(getComputedStyle(document.body)) : ofRoot;
  if (own === undefined) return base;
  return own && (own[3] === 1 ? own : base && blend(own, base));
}

/**
 * How light the page's background is, from 0 to 1, at points spread over the window; null where it is a picture.
 * @param {Painting} painting
 */
function backgroundLightness(painting) {
  const shares = [0.02, 0.26, 0.5, 0.74, 0.97];
  const inverts = [document.documentElement, document.body].filter(
    (it) => it && /invert\(1\)/.test(getComputedStyle(it).filter),
  );
  const { right, bottom } = viewportArea();
  return shares.flatMap((across) =>
    shares.map((down) => {
      const colour = painting.colourUnder(painting.at(across * right, down * bottom));
      if (!colour) return null;
      const lightness = (0.299 * colour[0] + 0.587 * colour[1] + 0.114 * colour[2]) / 255;
      return inverts.length === 1 ? 1 - lightness : lightness;
    }),
  );
}
