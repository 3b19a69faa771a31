// Measures how things are drawn: their colours and styles, what lies over them, and which pictures are broken.

const ADVANCE_LIMIT_MS = 10000;
const PICTURE_LIMIT_MS = 5000;
const TRANSITION_LIMIT_MS = 5000;
const PAINTING = /color|background|shadow|filter|fill|weight|border|outline|decoration/i;
const MEASURING = new CSSStyleSheet();

/** @param {number} ms */
function shiftClock(ms) {
  askPageWorld("shift", () => {}, ms);
  return null;
}

/** @param {number} ms */
async function advanceClock(ms) {
  const began = performance.now();
  for (let left = ms; left >= 0;) {
    const asked = performance.now() - began < ADVANCE_LIMIT_MS ? left : -left - 1;
    left = -1;
    askPageWorld("advance", (answer) => (left = Number(Reflect.get(answer, "detail"))), asked);
    // A framework may set the next timer only once it has drawn.
    await nextTask();
    await nextTask();
  }
  return null;
}

/**
 * A colour after the filters of an element and of those round it.
 * @param {number[]} colour
 * @param {Element} element
 */
function filtered([red, green, blue], element) {
  const filters = lineage(element).map((it) =>
    getComputedStyle(it).filter.replace(/(blur|drop-shadow)\((\([^)]*\)|[^)])*\)|none/g, ""),
  );
  const pen = new OffscreenCanvas(1, 1).getContext("2d");
  if (!pen) return [red, green, blue];
  pen.filter = filters.join(" ").trim() || "none";
  pen.fillStyle = `rgb(${red} ${green} ${blue})`;
  pen.fillRect(0, 0, 1, 1);
  return [...pen.getImageData(0, 0, 1, 1).data.slice(0, 3)];
}

/**
 * The colours behind an element's content: several for a gradient, and none for a picture.
 * @param {Element | undefined} element
 * @returns {ReturnType<typeof parseColour>[]}
 */
function coloursBehind(element) {
  if (!element)
    return [
      parseColour(
        matchMedia("(prefers-color-scheme: dark)").matches &&
          getComputedStyle(document.documentElement).colorScheme.includes("dark")
          ? "#121212"
          : "#fff",
      ),
    ];
  const style = getComputedStyle(element);
  const isPainted = style.backgroundClip !== "text";
  if (isPainted && style.backgroundImage.includes("url(") && !fits(element, "input, select")) return [];
  const stops = isPainted && style.backgroundImage.includes("gradient(") ? coloursIn(style.backgroundImage) : [];
  const own = stops.length > 0 ? stops : [parseColour(isPainted ? style.backgroundColor : "transparent")];
  if (own.every((it) => it[3] === 1)) return own;
  return coloursBehind(lineage(element)[1])
    .flatMap((under) => own.map((it) => blend(it, under)))
    .slice(0, 8);
}

/** @param {string} gradient */
function coloursIn(gradient) {
  return (gradient.match(/(rgba?|oklch|oklab|lab|lch|color)\([^)]*\)/g) ?? []).map(parseColour);
}

/**
 * Waits for the transitions round an element, since a colour on its way to another is neither.
 * @param {Element} element
 */
function transitionsEnded(element) {
  const around = lineage(element);
  const isNear = (/** @type {Element | null} */ it) =>
    it && (around.includes(it) || (around[1] ?? element).contains(it));
  const ending = allAnimations().filter(
    ({ playState, effect }) =>
      playState === "running" &&
      effect instanceof KeyframeEffect &&
      isNear(effect.target) &&
      Number(effect.getComputedTiming().endTime) <= TRANSITION_LIMIT_MS &&
      effect.getKeyframes().some((frame) => Object.keys(frame).some((name) => PAINTING.test(name))),
  );
  const limit = new Promise((resolve) => setTimeout(resolve, TRANSITION_LIMIT_MS));
  return Promise.race([limit, Promise.allSettled(ending.map((it) => it.finished))]);
}

/**
 * The element, or else the last part of it that paints over nearly all of it.
 * @param {Element} element
 */
function paintedFace(element) {
  const { width, height } = element.getBoundingClientRect();
  const covers = (/** @type {DOMRect} */ box) => box.width * box.height >= 0.8 * width * height;
  const parts = [...element.querySelectorAll(":scope > *, :scope > * > *")].slice(0, 50);
  return parts.findLast((it) => covers(it.getBoundingClientRect()) && paintsSomething(it)) ?? element;
}

/** @param {number} id */
async function styleOf(id) {
  const node = nodeOf(id);
  if (!node) return GONE;
  const around = lineage(node);
  const [element] = around;
  await transitionsEnded(element);
  if (!node.isConnected) return GONE;
  const style = getComputedStyle(element);
  const behind = coloursBehind(node === element ? paintedFace(element) : element);
  const drawn = (/** @type {ReturnType<typeof parseColour>[]} */ colours) =>
    colours.filter((it) => it[3] > 0).map((it) => filtered(blend(it, behind[0] ?? it), element));
  const stencil = around.map((it) => getComputedStyle(it)).find((it) => it.backgroundClip === "text");
  const ink = parseColour(
    element instanceof SVGElement && /^(rgb|ok)/.test(style.fill) ? style.fill : style.webkitTextFillColor,
  );
  // The box of a badge or a message holds little but this text.
  const length = (/** @type {Node} */ it) => it.textContent?.trim().length ?? 0;
  const close = around
    .slice(0, 4)
    .filter((it) => !fits(it, "body, html, main") && (it === element || length(it) <= 2 * length(node) + 12));
  const box = close.find(
    (it) => parseColour(getComputedStyle(it).backgroundColor)[3] > 0 || getComputedStyle(it).backgroundImage !== "none",
  );
  // A field's border may be a box of its own that is laid over it.
  const frames = [...(element.parentElement?.querySelectorAll(":scope > fieldset") ?? [])].filter(
    (it) => fits(element, "input, textarea") && getComputedStyle(it).position === "absolute",
  );
  const borders = [element, ...frames, ...close].map((it) => {
    const own = getComputedStyle(it);
    const edges = ["border-top", "border-right", "border-bottom", "border-left", "outline"];
    const isDrawn = (/** @type {string} */ edge) =>
      !["none", "auto"].includes(own.getPropertyValue(`${edge}-style`)) &&
      parseFloat(own.getPropertyValue(`${edge}-width`)) > 0;
    if (own.borderImageSource !== "none") return drawn(coloursIn(own.borderImageSource));
    const lines = edges.filter(isDrawn).map((edge) => own.getPropertyValue(`${edge}-color`));
    // A shadow with a spread but no offset or blur looks like a border, and many designs draw theirs so.
    const rings = [...own.boxShadow.matchAll(/(\w+\([^)]*\)) 0px 0px 0px (?!0px|-)/g)].map(([, colour]) => colour);
    return drawn([...lines, ...rings].map(parseColour));
  });
  // A line is drawn through what an element holds, unless that is taken out of its flow.
  const isApart = (/** @type {CSSStyleDeclaration} */ it) =>
    it.display.startsWith("inline-") || it.cssFloat !== "none" || /absolute|fixed/.test(it.position);
  const styles = around.map((it) => getComputedStyle(it));
  const decorating = styles.slice(0, styles.findIndex(isApart) + 1 || undefined);
  const lines = decorating
    .filter((it) => parseColour(it.textDecorationColor)[3] > 0)
    .map((it) => it.textDecorationLine)
    .join(" ");
  return {
    ok: {
      ink: drawn(ink[3] === 0 && stencil ? coloursIn(stencil.backgroundImage) : [ink]),
      background: behind.map((it) => filtered(it, element)),
      isBoxed: Boolean(box),
      border: borders.find((colours) => colours.length > 0) ?? [],
      weight: Number(style.fontWeight) || 400,
      isItalic: style.fontStyle !== "normal",
      isUnderlined: lines.includes("underline"),
      isStruck: lines.includes("line-through"),
    },
  };
}

/**
 * Runs a measurement with some styles added to the document.
 * @template T
 * @param {string} css
 * @param {() => T} measure
 */
function withStyles(css, measure) {
  MEASURING.replaceSync(css);
  document.adoptedStyleSheets.push(MEASURING);
  try {
    return measure();
  } finally {
    document.adoptedStyleSheets = document.adoptedStyleSheets.filter((sheet) => sheet !== MEASURING);
  }
}

/** @param {Element} element */
function paintsSomething(element) {
  const style = getComputedStyle(element);
  const isFilled =
    parseColour(style.backgroundColor)[3] > 0.1 || style.backgroundImage !== "none" || fits(element, "img");
  return isFilled && element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
}

/**
 * Whether something else is drawn at the middle of a control, where the page is scrolled to now.
 * @param {number} id
 */
function isCoveredNow(id) {
  const node = nodeOf(id);
  if (!node) return GONE;
  const [[element], [box]] = [lineage(node), boxesOf(node)];
  const hit = box && elementAt(box.left + box.width / 2, box.top + box.height / 2);
  if (!hit || lineage(element).includes(hit) || isOwnPart(element, hit)) return { ok: false };
  const own = [element, ...labelsOf(element)];
  return { ok: !lineage(hit).some((it) => own.includes(it)) };
}

/**
 * What lies over a part of a node wherever that is scrolled to, if anything does.
 * @param {number} id
 */
function coverOf(id) {
  const node = nodeOf(id);
  if (!node) return GONE;
  const [element] = lineage(node);
  const own = [element, ...labelsOf(element)];
  const isTrimming = (/** @type {Element} */ hit) =>
    FIELD_KINDS.has(kindOf(element)) &&
    isOwnPart(element, hit) &&
    (hit.clientWidth < element.clientWidth / 2 || hit.localName === "fieldset");
  const isOver = (/** @type {Element} */ hit) =>
    !lineage(hit).some((it) => own.includes(it)) && !lineage(element).includes(hit) && !isTrimming(hit);
  const shares = [0.06, 0.17, 0.28, 0.39, 0.5, 0.61, 0.72, 0.83, 0.94];
  const points = () => {
    const parts = node === element ? [node, ...element.querySelectorAll(INTERACTIVE)].slice(0, 40) : [node];
    return parts
      .flatMap((part) => boxesOf(part).slice(0, 4))
      .flatMap((box) =>
        shares.flatMap((across) =>
          [0.2, 0.5, 0.8].map((down) => [box.left + box.width * across, box.top + box.height * down]),
        ),
      );
  };
  const scrolled = lineage(node).map((it) => /** @type {const} */ ([it, it.scrollLeft, it.scrollTop]));
  /** @type {Map<number, Element | null>} */
  const covers = new Map();
  for (const block of /** @type {const} */ ([null, "center", "end", "start"])) {
    if (block) bringIntoView(node, block);
    const hits = () => points().map(([x, y]) => elementAt(x, y));
    // What lets the pointer through may still be in the way of the eye.
    const painted = withStyles("* { pointer-events: auto !important }", hits);
    hits().forEach((hit, index) => {
      const [seen] = [painted[index]].filter((it) => it && isOver(it) && paintsSomething(it));
      if (hit && covers.get(index) !== null) covers.set(index, isOver(hit) ? hit : (seen ?? null));
    });
  }
  for (const [scroller, left, top] of scrolled) scroller.scrollTo({ left, top, behavior: "instant" });
  const cover = [...covers.values()].find((it) => it !== null);
  return covers.size === 0 ? { blocked: "it cannot be scrolled into view" } : { ok: cover ? sketch(cover) : null };
}

/**
 * The addresses of the pictures that an element shows other than as an `img`.
 * @param {Element} element
 */
function picturesDrawnBy(element) {
  const added = ["::before", "::after"].map((part) => getComputedStyle(element, part));
  const styles = [getComputedStyle(element), ...added.filter((it) => it.content !== "none" && it.display !== "none")];
  const urls = styles.flatMap((it) => [...(it.backgroundImage + it.content).matchAll(/url\("(.+?)"\)/g)]);
  const own = [
    element instanceof SVGImageElement && URL.parse(element.href.baseVal, element.baseURI)?.href,
    element instanceof HTMLInputElement && element.type === "image" && element.src,
    element instanceof HTMLVideoElement && element.poster,
  ];
  return [...urls.map(([, address]) => address), ...own.filter(Boolean)];
}

/** The addresses of the shown pictures that do not load, and of those that have not loaded in time. */
async function brokenPictures() {
  const elements = [document, ...shadowRoots]
    .flatMap((root) => [...root.querySelectorAll("*")])
    .filter((it) => it.checkVisibility({ visibilityProperty: true }));
  /** @type {{broken: string[], late: string[]}} */
  const found = { broken: [], late: [] };
  const addresses = new Set();
  for (const element of elements) {
    picturesDrawnBy(element).forEach((address) => addresses.add(address));
    if (!(element instanceof HTMLImageElement) || element.naturalWidth > 0) continue;
    if (element.complete && element.hasAttribute("src") && !element.currentSrc.includes("svg"))
      found.broken.push(element.currentSrc || sketch(element));
    else if (element.src) addresses.add(element.currentSrc || element.src);
  }
  const load = (/** @type {string} */ src) =>
    new Promise((resolve) => {
      setTimeout(resolve, PICTURE_LIMIT_MS, found.late);
      Object.assign(new Image(), { onload: () => resolve([]), onerror: () => resolve(found.broken), src });
    }).then((list) => list.push(src.slice(0, 200)));
  await Promise.all([...addresses].slice(0, 500).map(load));
  return found;
}

/** By how many pixels the page can be scrolled sideways. */
function sidewaysOverflow() {
  const scroller = document.scrollingElement ?? document.documentElement;
  const isCut = /hidden|clip/.test(getComputedStyle(windowOverflowSource() ?? scroller).overflowX);
  // A page that fills the window with a scrolling part of its own scrolls in that.
  const isWhole = (/** @type {Element} */ it) =>
    it.clientWidth >= innerWidth * 0.9 &&
    it.clientHeight >= innerHeight * 0.8 &&
    /auto|scroll/.test(getComputedStyle(it).overflowX) &&
    (it.querySelector("h1, main, nav") !== null || it.getBoundingClientRect().height >= innerHeight - 1);
  const scrollers = [
    ...(isCut ? [] : [scroller]),
    ...[...document.querySelectorAll("body, body > *, body > * > *, main")].filter(isWhole),
  ];
  return Math.max(0, ...scrollers.map((it) => it.scrollWidth - it.clientWidth));
}

/** @type {Animation[]} */
let stilled = [];

/** Stills what would differ from one picture to the next, and answers where the window is in the page. */
async function beginPortrait() {
  await document.fonts.ready;
  stilled = document
    .getAnimations()
    .filter((it) => it.playState === "running" && it.effect?.getComputedTiming().endTime === Infinity);
  for (const animation of stilled) (animation.pause(), (animation.currentTime = 0));
  MEASURING.replaceSync("* { caret-color: transparent !important }");
  document.adoptedStyleSheets.push(MEASURING);
  const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
  return { x: -scrollX, y: -scrollY, width: scrollWidth, height: scrollHeight };
}

function endPortrait() {
  for (const animation of stilled.splice(0)) animation.play();
  document.adoptedStyleSheets = document.adoptedStyleSheets.filter((sheet) => sheet !== MEASURING);
  return null;
}
