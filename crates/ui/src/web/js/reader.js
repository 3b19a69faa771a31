// Reads a document into the flat tree that `view.rs` describes.

/**
 * @typedef {object} ReadRequest
 * @property {string[]} selectors
 * @property {string[]} attributes
 * @property {boolean} storage
 * @property {string | null} sought The text that a check is about.
 * @property {Interests | null} interests
 * @property {boolean} isThorough Whether to look for what may hold text that the tree does not.
 * @property {string | null} refresh The header of that name.
 * @property {Colour | null} backdrop What is behind this document.
 * @property {number} patienceMs How long to wait for the page to change before reading it again.
 */
/** @typedef {Record<string, unknown> & {parent: number | null, sight: string}} ViewNode */
/** @typedef {{node: ViewNode, area: Area, setting: Setting, ink: Colour | null}} PaintedText */

/** @type {WeakSet<Node>} */
const scrolledTo = new WeakSet();

/**
 * By their ids, the texts of the last reading that nothing puts in doubt but a picture behind them.
 * @type {Map<number, Colour>}
 */
const inksOnPictures = new Map();

const PICTURES = new Set("img svg canvas video picture iframe frame object embed progress meter hr".split(" "));
const TEST_ID_ATTRIBUTES = ["data-testid", "data-test-id", "data-test", "data-cy", "data-qa"];

/** With room but no content, one of these may have a closed root that markup declares. */
const PLAIN_HOSTS = "div, span, p, section, article, aside, header, footer, main, nav";
const MOST_HOSTS = 40;
/** @type {WeakSet<Element>} */
const askedAbout = new WeakSet();

const HEARTBEAT_NODES = 250;

/** Says that the page is silent because it is being read, which on a busy machine can take long, and has not hung. */
function heartbeat() {
  console.debug("elenchos:reading");
}

/** @param {Area} area */
function rectOf({ left, top, right, bottom }) {
  return [left, top, right - left, bottom - top].map((value) => Math.round(value * 10) / 10);
}

/** @param {CSSStyleDeclaration} style */
function hasOutline(style) {
  return style.borderStyle !== "none" && style.borderWidth !== "0px" ? true : style.boxShadow !== "none";
}

/**
 * A style sheet can show the content of one that is closed.
 * @param {HTMLDetailsElement} details
 */
function showsDetails(details) {
  return details.open || getComputedStyle(details, "::details-content").contentVisibility === "visible";
}

class Reader {
  /** @param {ReadRequest} request */
  constructor(request) {
    this.request = request;
    /** @type {ViewNode[]} */
    this.nodes = [];
    /** @type {PaintedText[]} */
    this.texts = [];
    /** @type {PaintedText[]} */
    this.frames = [];
    this.painting = new Painting(canvasColour(request.backdrop));
    /** What may hide a text, though its styles do not say. */
    this.films = new Painting(null);
    this.leaving = leavingElements();
    /** @type {Element[]} */
    this.overflowing = [];
    /** @type {number[]} */
    this.possibleHosts = [];
    const scroller = document.scrollingElement ?? document.documentElement;
    this.scrollLeft = scroller.scrollHeight - scroller.clientHeight - scroller.scrollTop;
    this.joiner = new Joiner();
    this.top = documentSetting();
    this.focused = focusedElement();
    this.activeDescendant = this.focused && referencedBy(this.focused, "aria-activedescendant")[0];
    this.usualSize = parseFloat(getComputedStyle(document.body ?? document.documentElement).fontSize);
    this.order = 0;
    /** @type {Text | null} */
    this.unrevealed = null;
    this.isScrollLocked = cutsOff(getComputedStyle(windowOverflowSource()).overflowY);
  }

  read() {
    inksOnPictures.clear();
    this.element(document.documentElement, null, this.top);
    for (const [index, text] of this.texts.entries()) {
      if (index % HEARTBEAT_NODES === HEARTBEAT_NODES - 1) heartbeat();
      this.judgeText(text);
    }
    for (const { node, area, setting } of this.frames) {
      const { covered, backdrop } = this.painting.surroundings(area, setting);
      Object.assign(node, { backdrop, sight: covered ? "obscured" : "visible" });
    }
    return this.nodes;
  }

  /**
   * @param {Element} element
   * @param {number | null} parent
   * @param {Setting} outer
   */
  element(element, parent, outer) {
    if (this.order % HEARTBEAT_NODES === HEARTBEAT_NODES - 1) heartbeat();
    const style = getComputedStyle(element);
    const { display } = style;
    const isUndisplayed = display === "none";
    if (isUndisplayed && !fits(element, "input:is([type=checkbox], [type=radio], [type=file])")) return;
    const kind = kindOf(element);
    const box = element.getBoundingClientRect();
    const { own, inner } = enter(element, style, box, outer, ++this.order, this.top);
    const node = this.describe(element, kind, parent, box);
    const index = this.nodes.push(node) - 1;
    if (kind === "fileField" && parent !== null) this.nodes[parent].holdsFileField = true;
    if (isUndisplayed) return;

    if (kind === "dialog" && fits(element, ":modal")) this.backdrop(element, box);
    const isPainted = this.paint(element, style, overlap(own, box), inner);
    if (isPainted) node.boxed = true;
    node.sight = sightOf(element, kind, style, box, own, inner.opacity, isPainted);
    if (this.leaving.has(element)) inner.isLeaving = true;
    if (inner.isLeaving && node.sight !== "hidden") node.sight = node.sight === "visible" ? "obscured" : "empty";
    if (kind === "frame" && node.sight === "visible") this.frames.push({ node, area: box, setting: inner, ink: null });
    if (floats(style)) node.floats = true;
    if (kind === "generic" && !node.widget && looksLikeHeading(element, style, this.usualSize)) node.widget = "title";
    if ((kind === "textField" || kind === "dropdown") && this.showThroughFace(element, node, style)) return;
    if (style.direction === "rtl") node.rtl = true;
    if (inner.pinned) node.pinned = true;
    if (node.sight !== "hidden") this.survey(element, style, box, node, inner);
    if (inner.flow !== own && element.scrollHeight > element.clientHeight + 8) this.overflowing.push(element);
    if (inner.flow !== own && /auto|scroll/.test(style.overflow)) {
      Object.assign(inner, { plane: element, pinned: false });
      node.scrolls = true;
    }

    this.joiner.cross(element, display, kind);
    this.content(element, style, box, index, inner);
    this.joiner.cross(element, display, kind);
  }

  /**
   * Answers whether an element round the field stands for it.
   * @param {Element} field
   * @param {ViewNode} node
   * @param {CSSStyleDeclaration} style
   */
  showThroughFace(field, node, style) {
    const around = [];
    for (let at = node.parent; at !== null && around.length < 4; at = this.nodes[at].parent)
      around.push(this.nodes[at]);
    const face = faceOf(field, node, style, around);
    if (face) standIn(face, field, node);
    return face !== undefined;
  }

  /**
   * Notes what an element may hide or show besides its text, and whether it says that the page is busy.
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @param {DOMRect} box
   * @param {ViewNode} node
   * @param {Setting} setting
   */
  survey(element, style, box, node, setting) {
    const { layer, plane, pinned } = setting;
    if (node.kind === "frame" || style.backdropFilter !== "none")
      this.films.add({ area: box, colour: null, layer, plane, outer: null, order: this.order }, pinned);
    if (!hasRoom(box)) return;
    if (showsBusyness(element, style)) node.busy = true;
    if (element instanceof HTMLCanvasElement)
      askPageWorld("drawn", (event) => (node.inscription = String(Reflect.get(event, "detail"))), undefined, element);
    if (element instanceof HTMLImageElement && node.broken) node.inscription = element.alt;
    if (!this.request.isThorough) return;
    if (element instanceof HTMLImageElement && !/^data:image\/(?!svg)/.test(element.currentSrc))
      node.picture = element.currentSrc;
    const mayBeHost = element.localName.includes("-") || (!element.firstChild && fits(element, PLAIN_HOSTS));
    if (mayBeHost && !shadowOf(element) && !askedAbout.has(element) && this.possibleHosts.length < MOST_HOSTS) {
      askedAbout.add(element);
      this.possibleHosts.push(idOf(element));
    }
  }

  /**
   * @param {Element} element
   * @param {string} kind
   * @param {number | null} parent
   * @param {DOMRect} box
   * @returns {ViewNode}
   */
  describe(element, kind, parent, box) {
    /** @type {ViewNode} */
    const node = { parent, kind, sight: "hidden", handle: idOf(element), rect: rectOf(box), tag: element.localName };
    if (element === this.focused || element === this.activeDescendant) node.focused = true;
    const selectors = this.request.selectors.filter((selector) => fits(element, selector));
    if (selectors.length > 0) node.selectors = selectors;
    if (kind === "generic" && !element.hasAttributes() && element.localName !== "progress") return node;
    const attribute = (/** @type {string} */ name) => element.getAttribute(name) ?? undefined;
    Object.assign(node, statesOf(element, kind), {
      names: namesOf(element, kind),
      id: attribute("id"),
      classes: attribute("class"),
      testId: TEST_ID_ATTRIBUTES.map(attribute).find(Boolean),
    });
    if (this.request.attributes.length > 0) {
      node.attributes = Object.fromEntries(this.request.attributes.map((name) => [name, attribute(name)]));
    }
    if (FIELD_KINDS.has(kind)) {
      node.placeholder = attribute("placeholder") ?? attribute("aria-placeholder") ?? attribute("data-placeholder");
      node.fieldName = attribute("name");
      node.labels = labelsOf(element).map(idOf);
      if (kind !== "checkbox" && kind !== "radio") node.value = heldValue(element);
    }
    Object.assign(node, widgetFacts(element, kind));
    if (element instanceof HTMLInputElement || (element instanceof HTMLButtonElement && element.form))
      node.inputType = element.type;
    if (kind === "heading") node.level = parseInt(attribute("aria-level") ?? element.localName.slice(1)) || 2;
    else if (fits(element, "[role=treeitem][aria-level]"))
      node.level = Math.abs(parseInt(attribute("aria-level") ?? "")) % 1000 || 1;
    const total = parseInt(attribute("aria-rowcount") ?? attribute("aria-setsize") ?? "");
    if (Math.abs(total) < 1e9) node.total = total;
    if (kind === "row" && isTableFurniture(element)) node.furniture = true;
    if (element instanceof HTMLImageElement && element.complete && element.naturalWidth === 0) node.broken = true;
    return node;
  }

  /**
   * Adds the element's background to the painting, and says whether it draws a box of its own.
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @param {Area} area
   * @param {Setting} setting
   */
  paint(element, style, area, setting) {
    if (style.visibility !== "visible" || !hasRoom(area)) return false;
    const isShape = element instanceof SVGGeometryElement || element instanceof SVGImageElement;
    const isPicture =
      PICTURES.has(element.localName) || (element instanceof HTMLInputElement && element.type === "image");
    const background = isShape || (isPicture && !fits(element, "svg, iframe")) ? null : backgroundOf(style);
    if (background === undefined || style.backgroundClip === "text") return isPicture || hasOutline(style);
    const { layer, plane, opacity, patch: outer } = setting;
    setting.patch = { area, colour: background && faded(background, opacity), layer, plane, outer, order: this.order };
    if (background === null && !isShape && !isPicture) setting.patch.stops = gradientStops(style.backgroundImage);
    setting.patch.isCanvas = element === document.documentElement || element === document.body;
    if (opacity >= FAINTEST) this.painting.add(setting.patch, setting.pinned);
    return true;
  }

  /**
   * @param {Element} dialog
   * @param {DOMRect} box
   */
  backdrop(dialog, box) {
    const order = this.order - 0.5;
    const veil = veilOf(dialog, getComputedStyle(dialog, "::backdrop"), box, this.top, order);
    if (veil) this.painting.add({ ...veil, layer: [TOP_LAYER, order] }, true);
  }

  /**
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @param {DOMRect} box
   * @param {number} index
   * @param {Setting} setting
   */
  content(element, style, box, index, setting) {
    if (element instanceof HTMLSelectElement) return this.options(element, style, box, index, setting);
    if (element instanceof HTMLInputElement) {
      if (!/^(button|submit|reset)$/.test(element.type) || this.nodes[index].sight !== "visible") return;
      const byDefault = element.hasAttribute("value") ? "" : { submit: "Submit", reset: "Reset" }[element.type];
      return this.drawnText(element.value || (byDefault ?? ""), element, style, box, index, setting);
    }
    // A field's value is not text, and the children of a picture are only its fallback. That of an `object` has boxes
    // when it shows.
    const isOpaque =
      element.localName === "textarea" || (PICTURES.has(element.localName) && !fits(element, "svg, picture, object"));
    if (isOpaque || style.contentVisibility === "hidden") return;

    const isFolded = element instanceof HTMLDetailsElement && !showsDetails(element);
    const { interests, isThorough } = this.request;
    const unread = interests && recordsOfNoInterest(element, interests, isThorough);
    this.pseudoElement(element, "::before", box, index, setting);
    for (const child of isFolded ? element.querySelectorAll(":scope > summary:first-of-type") : childrenOf(element)) {
      if (unread?.has(child)) this.joiner.hardBreak = true;
      else if (child instanceof Element) this.element(child, index, setting);
      else if (child instanceof Text) this.text(child, style, index, setting);
    }
    this.pseudoElement(element, "::after", box, index, setting);
  }

  /**
   * Of a closed dropdown's options, only the chosen one can be read.
   * @param {HTMLSelectElement} select
   * @param {CSSStyleDeclaration} style
   * @param {DOMRect} box
   * @param {number} parent
   * @param {Setting} setting
   */
  options(select, style, box, parent, setting) {
    const isOpen = select.multiple || select.size > 1;
    for (const option of select.options) {
      const isShown = (isOpen || option.selected) && this.nodes[parent].sight === "visible";
      if (!option.selected && getComputedStyle(option).display === "none") continue;
      const where = isOpen ? option.getBoundingClientRect() : box;
      const states = { names: [option.label], selected: option.selected, disabled: option.matches(":disabled") };
      const node = {
        parent,
        kind: "option",
        tag: "option",
        sight: "offered",
        handle: idOf(option),
        rect: rectOf(where),
      };
      const index = this.nodes.push({ ...node, ...states }) - 1;
      if (isShown) this.drawnText(option.label, option, style, where, index, setting);
    }
  }

  /**
   * @param {Element} element
   * @param {"::before" | "::after"} which
   * @param {DOMRect} box
   * @param {number} index
   * @param {Setting} setting
   */
  pseudoElement(element, which, box, index, setting) {
    const style = getComputedStyle(element, which);
    if (style.content === "none" || style.content === "normal" || style.display === "none") return;
    const isPlaced = style.position === "absolute" || style.position === "fixed";
    const isPainted = backgroundOf(style) !== undefined;
    const order = this.order + (which === "::before" ? 0.25 : 0.5);
    const veil = isPlaced && isPainted ? veilOf(element, style, box, setting, order) : null;
    if (veil) this.painting.add(veil, setting.pinned || style.position === "fixed");
    const isFilm = isPlaced && !veil && (isPainted || style.backdropFilter !== "none");
    const film = isFilm ? filmOf(element, style, box, setting, order) : null;
    if (film) this.films.add(film, setting.pinned || style.position === "fixed");
    if (isPlaced && isPainted && which === "::before") {
      // Its box cannot be measured, so nothing is concluded from colours here.
      setting.patch = {
        area: box,
        colour: null,
        layer: setting.layer,
        plane: setting.plane,
        outer: setting.patch,
        order: this.order,
      };
    }
    if (setting.opacity < FAINTEST || !hasRoom(overlap(box, isPlaced ? setting.absolute : setting.flow))) return;
    const node = this.nodes[index];
    const isDrawn = style.visibility === "visible" && (isPainted || hasOutline(style) || style.content !== '""');
    if (isDrawn && (node.sight === "empty" || node.sight === "transparent")) node.sight = "visible";
    const text = generatedText(style);
    const isDecoration = !/[\p{L}\p{N}\p{Sc}%−-]/u.test(text) && element.textContent?.trim();
    if (!text.trim() || isDecoration) return;
    const standsApart =
      style.display !== "inline" || parseFloat(style.marginLeft) > 1 || parseFloat(style.marginRight) > 1;
    const spaced = standsApart ? ` ${text} ` : text;
    const join = which === "::after" && element.textContent?.trim() ? "edge" : this.joiner.join(box, box);
    this.addText(
      { text: spaced, join, handle: idOf(element), parent: index },
      box,
      style,
      veil ? { ...setting, layer: veil.layer } : setting,
      isPainted ? null : inkOf(style, false),
    );
    Object.assign(this.joiner, { last: box, controlEdge: true });
  }

  /**
   * Text that the browser draws for a control.
   * @param {string} text
   * @param {Element} control
   * @param {CSSStyleDeclaration} style
   * @param {DOMRect} box
   * @param {number} parent
   * @param {Setting} setting
   */
  drawnText(text, control, style, box, parent, setting) {
    if (!text.trim()) return;
    this.joiner.join(box, box);
    this.addText({ text: `${text} `, join: "space", handle: idOf(control), parent }, box, style, setting, null);
  }

  /**
   * @param {Text} node
   * @param {CSSStyleDeclaration} style Its parent's.
   * @param {number} parent
   * @param {Setting} setting
   */
  text(node, style, parent, setting) {
    if (!node.data.trim()) return void (this.joiner.space ||= node.length > 0);
    if (style.visibility !== "visible" || setting.opacity < FAINTEST) return this.considerScrolling(node);
    if (/disc|circle|square/.test(style.getPropertyValue("-webkit-text-security"))) return;
    for (const [number, { text, first, last }] of legibleRuns(node, setting.flow).entries()) {
      if (number > 0) this.joiner.hardBreak = true;
      const join = this.joiner.join(first, last);
      const isVector = node.parentElement instanceof SVGElement;
      this.addText({ text, join, handle: idOf(node), parent }, first, style, setting, inkOf(style, isVector));
    }
  }

  /**
   * Some pages show a text only once it is scrolled to. Each text that is being looked for gets one such chance.
   * @param {Text} node
   */
  considerScrolling(node) {
    const [sought, text] = [this.request.sought?.toLowerCase(), node.data.trim().toLowerCase()];
    if (!sought || scrolledTo.has(node) || !(text.includes(sought) || (text.length > 3 && sought.includes(text))))
      return;
    if (rectsOfText(node).some((rect) => rect.top >= innerHeight * 0.8 || rect.bottom <= 0)) this.unrevealed ??= node;
  }

  /**
   * @param {{text: string, join: Join, handle: number, parent: number}} piece
   * @param {Area} area
   * @param {CSSStyleDeclaration} style
   * @param {Setting} setting
   * @param {Colour | null} ownInk
   */
  addText(piece, area, style, setting, ownInk) {
    const shown = transformed(piece.text, style.textTransform);
    const node = {
      ...piece,
      kind: "text",
      sight: "visible",
      rect: rectOf(area),
      shown,
      pinned: setting.pinned || undefined,
    };
    this.nodes.push(node);
    const ink = setting.inkFromBackground ? null : ownInk && faded(ownInk, setting.opacity);
    this.texts.push({ node, area, setting: { ...setting }, ink });
  }

  /**
   * Runs once the whole painting is known, since what covers a text may come later in the document.
   * @param {PaintedText} text
   */
  judgeText({ node, area, setting, ink }) {
    const { covered, backdrop, behind, passing } = this.painting.surroundings(area, setting);
    const vanishesOn = (/** @type {Colour | null} */ colour) => ink && colour && looksSame(blend(ink, colour), colour);
    const showsThrough = !setting.patch || setting.patch.plane !== setting.plane;
    const isRescued = setting.plane !== null && showsThrough && passing.some((patch) => !vanishesOn(patch.colour));
    const isOutOfReach = this.isScrollLocked && !setting.plane && (area.top >= innerHeight || area.bottom <= 0);
    if ((ink && ink[3] < FAINTEST) || (vanishesOn(backdrop) && !isRescued && !setting.isFiltered))
      node.sight = "hidden";
    else if (covered || isOutOfReach || setting.isLeaving) node.sight = "obscured";
    const mayMatchInk = (/** @type {Patch} */ { colour, stops }) =>
      !colour && (!stops?.length || stops.some(vanishesOn));
    const isOnPicture =
      ink !== null && backdrop === null && behind.some(mayMatchInk) && !this.painting.showsOnAnyPicture(ink, behind);
    const mayBeHidden = () => [this.painting, this.films].some((it) => it.mayHide(area, setting, this.scrollLeft));
    if (node.sight !== "visible") return;
    const isVeiled = setting.isFiltered || mayBeHidden();
    if (isVeiled || isOnPicture) node.doubtful = true;
    if (isOnPicture && !isVeiled && ink[3] === 1) inksOnPictures.set(Number(node.handle), ink);
  }
}

/**
 * How an element's own box can be seen. Whatever holds something visible is visible too; `view.rs` works that out.
 * @param {Element} element
 * @param {string} kind
 * @param {CSSStyleDeclaration} style
 * @param {DOMRect} box
 * @param {Area} area
 * @param {number} opacity
 * @param {boolean} isPainted
 */
function sightOf(element, kind, style, box, area, opacity, isPainted) {
  if (style.visibility !== "visible") return "hidden";
  const hasBox = hasRoom(overlap(box, area));
  const isDrawn =
    isPainted || FIELD_KINDS.has(kind) || (style.display === "list-item" && style.listStyleType !== "none");
  if (hasBox && isDrawn && opacity >= FAINTEST) return "visible";
  if (CONTROL_KINDS.has(kind)) {
    if (!hasBox || style.pointerEvents === "none") return "hidden";
    const shown = overlap(box, area);
    const [x, y] = [(shown.left + shown.right) / 2, (shown.top + shown.bottom) / 2];
    const isBuried =
      opacity < FAINTEST && holdsPoint(viewportArea(), x, y) && !lineage(elementAt(x, y)).includes(element);
    return isBuried ? "hidden" : "transparent";
  }
  const isInReach = hasRoom(area) && overlap(box, area).bottom >= overlap(box, area).top - 1 && box.right >= area.left;
  return isInReach && opacity >= FAINTEST ? "empty" : "hidden";
}
