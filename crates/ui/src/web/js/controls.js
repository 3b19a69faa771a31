// Finds where real input has to go. Each function answers `{ok: …}`, or `{blocked: why}` if the page is not ready for it.

/** @typedef {{x: number, y: number}} Point */

const GONE = { blocked: "it was removed from the page" };
/** In a document with no doctype, a bare `:hover` matches links only. */
const HOVERED = ":is(:hover)";
const INTERACTIVE = "a[href], button, input, select, textarea, [role=button], [role=link], [role=checkbox]";
/** Fields that are filled through a widget of the browser's, not by typing. */
const PICKER_TYPES = new Set(["date", "datetime-local", "month", "week", "time", "color", "range"]);
/** Shares of a box's width and height, the centre first. */
const SPOTS = [
  [0.5, 0.5],
  [0.25, 0.5],
  [0.75, 0.5],
  [0.06, 0.5],
  [0.94, 0.5],
  [0.5, 0.15],
  [0.5, 0.85],
];

/** @typedef {{node: Node, hit: Element, point: Point, centre: Point, frameTime: unknown}} Aim */
/** @type {Aim | null} */
let lastAim = null;
/** @type {Aim | null} The last one that held. */
let confirmedAim = null;

/** @param {Element} element */
function sketch(element) {
  const id = element.getAttribute("id");
  const firstClass = element.getAttribute("class")?.trim().split(/\s+/)[0];
  const text = element.textContent?.trim().replace(/\s+/g, " ") ?? "";
  const showing = text && text.length <= 200 ? ` showing "${text}"` : "";
  return `<${element.localName}${id ? `#${id}` : firstClass ? `.${firstClass}` : ""}>${showing}`;
}

/**
 * @param {Node} node
 * @returns {DOMRect[]}
 */
function boxesOf(node) {
  if (node instanceof Text) return rectsOfText(node);
  if (!(node instanceof Element)) return [];
  const own = [...node.getClientRects()].filter(hasRoom);
  return own.length > 0 ? own : childrenOf(node).flatMap(boxesOf);
}

/** @param {Node} node */
function centreOf(node) {
  const [box] = boxesOf(node);
  return box ? { x: box.left + box.width / 2, y: box.top + box.height / 2 } : { x: 0, y: 0 };
}

/**
 * A point at which a click reaches the node or its label, or else what is in the way.
 * @param {Node} node
 * @returns {{point: Point, hit: Element} | {cover: Element | null}}
 */
function findSpot(node) {
  const element = lineage(node)[0];
  const labels = labelsOf(element);
  const isControl = CONTROL_KINDS.has(kindOf(element));
  let cover = null;
  let fallback = null;
  for (const box of [node, ...labels].flatMap(boxesOf).slice(0, 8)) {
    const { left, top, right, bottom } = overlap(box, viewportArea());
    if (right <= left || bottom <= top) continue;
    for (const [across, down] of SPOTS) {
      const point = { x: left + (right - left) * across, y: top + (bottom - top) * down };
      const hit = elementAt(point.x, point.y);
      if (!hit) continue;
      const path = lineage(hit);
      const reached = path.findIndex((each) => each === element || labels.some((label) => label === each));
      // Plain text may let the click through to what holds it, and slotted text is hit as its host.
      const passesOn = !isControl && lineage(element).includes(hit);
      if (reached < 0 && !passesOn) cover ??= hit;
      else if (!path.slice(0, Math.max(reached, 0)).some((each) => fits(each, INTERACTIVE))) return { point, hit };
      else if (path[reached] === element) fallback ??= { point, hit };
    }
  }
  return fallback ?? { cover };
}

/**
 * @param {Node} node
 * @param {ScrollLogicalPosition} block
 */
function bringIntoView(node, block) {
  const element = lineage(node).find((each) => each.getClientRects().length > 0 || labelsOf(each).length > 0);
  const shown =
    element && [element, ...labelsOf(element)].find((each) => boxesOf(each).some((box) => box.right > -scrollX));
  shown?.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
}

/**
 * Scrolls as little as it takes, then elsewhere to get out from under a sticky bar.
 * @param {number} id
 */
function aim(id) {
  const before = confirmedAim;
  confirmedAim = null;
  const node = nodeOf(id);
  if (!node) return GONE;
  // A frame may itself be out of sight.
  if (window !== window.top) bringIntoView(node, "nearest");
  let spot = findSpot(node);
  for (const block of /** @type {const} */ (["center", "end", "start"])) {
    if ("point" in spot) break;
    bringIntoView(node, block);
    spot = findSpot(node);
  }
  // Between a bar at the top and a tall one at the bottom, or the other way round.
  for (const share of [0.25, -0.25]) {
    if ("point" in spot) break;
    bringIntoView(node, "center");
    scrollBy({ top: share * innerHeight, behavior: "instant" });
    spot = findSpot(node);
  }
  if ("cover" in spot)
    return { blocked: spot.cover ? `it is covered by ${sketch(spot.cover)}` : "it cannot be scrolled into view" };
  lastAim = { node, ...spot, centre: centreOf(node), frameTime: document.timeline.currentTime };
  const isUnderPointer = before !== null && isSameAim(lastAim, before) && fits(spot.hit, HOVERED);
  // The target has had its frame to move in.
  if (isUnderPointer) lastAim.frameTime = before.frameTime;
  return { ok: { point: spot.point, isUnderPointer } };
}

/**
 * @param {Aim} a
 * @param {Aim} b
 */
function isSameAim(a, b) {
  return a.node === b.node && JSON.stringify([a.point, a.centre]) === JSON.stringify([b.point, b.centre]);
}

/** Once the pointer is there: is the target still, and is it what the browser sends the pointer's events to? */
async function confirmAim() {
  if (!lastAim) return GONE;
  const { node, point, centre, frameTime } = lastAim;
  if (document.timeline.currentTime === frameTime) await nextFrame();
  if (!node.isConnected) return GONE;
  const now = centreOf(node);
  const animations = lineage(node).flatMap((element) => element.getAnimations());
  const isAnimated = animations.some(
    (it) => remainingMs(it) > 0 && remainingMs(it) < 2000 && animates(it, MOVING_PROPERTIES),
  );
  if (isAnimated || Math.hypot(now.x - centre.x, now.y - centre.y) > 1) return { blocked: "it keeps moving" };
  const hit = elementAt(point.x, point.y);
  const element = lineage(node)[0];
  const isTarget = hit === lastAim.hit || lineage(hit).includes(element);
  if (hit && !isTarget) return { blocked: `it is covered by ${sketch(hit)}` };
  if (!hit || !lineage(hit).some((each) => fits(each, HOVERED))) return { blocked: "the pointer does not reach it" };
  confirmedAim = lastAim;
  return { ok: null };
}

/**
 * Where a drag ends. What is being dragged may well cover it.
 * @param {number} id
 */
function dropPoint(id) {
  const node = nodeOf(id);
  if (!node) return GONE;
  if (!holdsPoint(viewportArea(), centreOf(node).x, centreOf(node).y)) bringIntoView(node, "center");
  return { ok: centreOf(node) };
}

/**
 * Carries a point in a frame out to the document that holds the frame.
 * @param {number} id
 * @param {Point} inside
 */
function throughFrame(id, inside) {
  const frame = nodeOf(id);
  if (!(frame instanceof HTMLElement)) return GONE;
  const style = getComputedStyle(frame);
  const outside = () => {
    const box = frame.getBoundingClientRect();
    const scale = box.width / frame.offsetWidth;
    const x = box.left + (frame.clientLeft + parseFloat(style.paddingLeft) + inside.x) * scale;
    return { x, y: box.top + (frame.clientTop + parseFloat(style.paddingTop) + inside.y) * scale };
  };
  if (elementAt(outside().x, outside().y) !== frame) bringIntoView(frame, "center");
  const hit = elementAt(outside().x, outside().y);
  return hit === frame
    ? { ok: outside() }
    : { blocked: hit ? `its frame is covered by ${sketch(hit)}` : "its frame is out of view" };
}

/** @param {number} id */
function reveal(id) {
  const node = nodeOf(id);
  if (node) bringIntoView(node, "center");
  return node ? { ok: null } : GONE;
}

/**
 * Scrolls the window or, in an application that fills it, the pane in its middle.
 * @param {boolean} toBottom
 */
function scrollToEdge(toBottom) {
  const panes = lineage(elementAt(innerWidth / 2, innerHeight / 2)).filter((it) =>
    /auto|scroll/.test(getComputedStyle(it).overflowY),
  );
  const scroller = [document.scrollingElement, ...panes.reverse()].find(
    (it) => it && it.scrollHeight > it.clientHeight,
  );
  scroller?.scrollTo({ top: toBottom ? scroller.scrollHeight : -scroller.scrollHeight, behavior: "instant" });
  return { ok: null };
}

/** @param {Element | null} element */
function takesText(element) {
  if (element instanceof HTMLInputElement) return !KIND_BY_INPUT_TYPE.has(element.type);
  return element instanceof HTMLTextAreaElement || (element instanceof HTMLElement && element.isContentEditable);
}

/**
 * Makes sure that typing will go to the field, and selects what it holds. A click
 * may rightly hand the focus to an editor that it opened.
 * @param {number} id
 */
function prepareTyping(id) {
  const [field, focused] = [nodeOf(id), focusedElement()];
  const isNew = focused !== null && !ids.has(focused);
  if (focused && takesText(focused) && (isNew || lineage(focused).some((each) => each === field))) {
    const isPlain = focused instanceof HTMLInputElement || focused instanceof HTMLTextAreaElement;
    if (isPlain) focused.select();
    return { ok: { value: heldValue(focused) ?? "", isSelected: isPlain } };
  }
  return { blocked: "it does not take the focus" };
}

/**
 * What the field holds, if it still has the focus.
 * @param {number} id
 */
function typedValue(id) {
  const focused = focusedElement();
  return { ok: focused && focused === nodeOf(id) ? heldValue(focused) : null };
}

/** @param {number} id */
function isFileField(id) {
  const field = nodeOf(id);
  return { ok: field instanceof HTMLInputElement && field.type === "file" };
}

/** @param {number} id */
function giveFocus(id) {
  const element = nodeOf(id);
  if (!(element instanceof HTMLElement)) return GONE;
  element.focus();
  return lineage(focusedElement()).includes(element) ? { ok: null } : { blocked: "it does not take the focus" };
}

/** @param {Element} field */
function announceChange(field) {
  field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
}

/**
 * Sets a date, colour or range, whose keys differ by locale. Answers false for a field that is typed into.
 * @param {number} id
 * @param {string} value
 */
function setPicker(id, value) {
  const field = nodeOf(id);
  if (!(field instanceof HTMLInputElement) || !PICKER_TYPES.has(field.type)) return { ok: false };
  const before = field.value;
  field.focus();
  field.value = value;
  if (field.value.toLowerCase() !== value.toLowerCase()) {
    field.value = before;
    return { blocked: `a ${field.type} field does not take "${value}"` };
  }
  announceChange(field);
  return { ok: true };
}

/**
 * Puts a closed dropdown, without an event, just above an option, so that one real key press chooses it.
 * Answers false for an open list, whose options are clicked.
 * @param {number} id
 */
function approachOption(id) {
  const option = nodeOf(id);
  const select = option instanceof HTMLOptionElement ? option.closest("select") : null;
  if (!(option instanceof HTMLOptionElement) || !select) return GONE;
  if (select.multiple || select.size > 1) return { ok: false };
  select.focus();
  select.selectedIndex = option.index - 1;
  let changed = false;
  select.addEventListener("input", () => (changed = true), { once: true, capture: true });
  finishChoice = () => {
    // On macOS the arrow key opens the menu instead.
    if (changed || !select.isConnected) return false;
    option.selected = true;
    announceChange(select);
    return true;
  };
  return { ok: true };
}

let finishChoice = () => false;

/** Answers whether the option had to be chosen by script after all. */
function completeOption() {
  return { ok: finishChoice() };
}
