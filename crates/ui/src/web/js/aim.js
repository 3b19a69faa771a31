// Finds where the pointer has to go. Each function answers `{ok: …}`, or `{blocked: why}` if the page is not ready for it.

/** @typedef {{x: number, y: number}} Point */

const GONE = { blocked: "it was removed from the page" };
const REACTING = { blocked: "the page is still reacting to the scrolling" };
/** In a document with no doctype, a bare `:hover` matches links only. */
const HOVERED = ":is(:hover)";
const INTERACTIVE = "a[href], button, input, select, textarea, [role=button], [role=link], [role=checkbox]";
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

/** @typedef {{node: Node, hit: Element, point: Point, centre: Point, frameTime: unknown, newestChore?: number}} Aim */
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
 * Whether what the pointer hits is a part of the same small control as the element: a clear input over a button or a
 * prompt, the drawing over a field, or the shape under a text that lets the pointer through.
 * @param {Element} element
 * @param {Element} hit
 */
function isOwnPart(element, hit) {
  const wrapper = lineage(element)
    .slice(1, 4)
    .find((it) => lineage(hit).slice(1, 5).includes(it));
  if (!wrapper || wrapper === document.body) return false;
  const height = (/** @type {Element} */ it) => it.getBoundingClientRect().height;
  if (height(wrapper) > Math.max(3 * height(element), 64)) return false;
  const controls = [...wrapper.querySelectorAll(INTERACTIVE)].filter((it) => it.checkVisibility());
  const kind = kindOf(element);
  // A sheet over the whole of a field that is drawn itself is there to block it.
  const [own, over] = [element, hit].map((it) => it.getBoundingClientRect());
  const isSheet = over.left <= own.left && over.right >= own.right && over.top <= own.top && over.bottom >= own.bottom;
  const isDrawn = element.checkVisibility({ opacityProperty: true }) && own.width > 8;
  if (isSheet && isDrawn && element instanceof HTMLInputElement && PICKER_TYPES.has(element.type)) return false;
  if (fits(hit, "input, select"))
    return FIELD_KINDS.has(kind) ? false : fits(hit, "[type=file]") || !element.closest(INTERACTIVE);
  if (controls.some((it) => it.contains(hit))) return false;
  if (FIELD_KINDS.has(kind)) return controls.every((it) => it === element || !FIELD_KINDS.has(kindOf(it)));
  return !element.closest(INTERACTIVE) && getComputedStyle(element).pointerEvents === "none";
}

/**
 * A point in one of the boxes at which a click reaches the node, or else what is in the way.
 * @param {Node} node
 * @param {Node[]} parts The node, its labels or both.
 * @returns {{point: Point, hit: Element} | {cover: Element | null}}
 */
function findSpot(node, parts) {
  const element = lineage(node)[0];
  const labels = labelsOf(element);
  const isControl = CONTROL_KINDS.has(kindOf(element));
  // Most of a clear file input may be cut off by what holds it.
  const holders = fits(element, "input[type=file]") ? lineage(element).slice(1, 2) : [];
  let cover = null;
  let fallback = null;
  for (const box of [...parts, ...holders].flatMap(boxesOf).slice(0, 8)) {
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
      if (reached < 0 && !passesOn && isOwnPart(element, hit)) fallback ??= { point, hit };
      else if (reached < 0 && !passesOn) cover ??= hit;
      else if (!path.slice(0, Math.max(reached, 0)).some((each) => fits(each, INTERACTIVE))) return { point, hit };
      else if (path[reached] === element) fallback ??= { point, hit };
    }
  }
  return fallback ?? { cover };
}

/**
 * Scrolls as little as it takes, then elsewhere to get out from under a sticky bar.
 * @param {Node} node
 * @param {Node[]} parts
 */
function scrollToSpot(node, parts) {
  let spot = findSpot(node, parts);
  for (const block of /** @type {const} */ (["center", "end", "start"])) {
    if ("point" in spot) break;
    bringIntoView(node, block);
    spot = findSpot(node, parts);
  }
  // Between a bar at the top and a tall one at the bottom, or the other way round.
  for (const share of [0.25, -0.25]) {
    if ("point" in spot) break;
    bringIntoView(node, "center");
    scrollBy({ top: share * innerHeight, behavior: "instant" });
    spot = findSpot(node, parts);
  }
  return spot;
}

/**
 * @param {Node} node
 * @param {ScrollLogicalPosition} block
 */
function bringIntoView(node, block) {
  const element = lineage(node).find((each) => each.getClientRects().length > 0 || labelsOf(each).length > 0);
  const edge = Math.min(-scrollX, documentSetting().flow.left);
  const shown = element && [element, ...labelsOf(element)].find((it) => boxesOf(it).some((box) => box.right > edge));
  shown?.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
}

/** @param {number} id */
function aim(id) {
  const before = confirmedAim;
  confirmedAim = null;
  const node = nodeOf(id);
  if (!node) return GONE;
  const [place, newestChore] = [JSON.stringify(centreOf(node)), newestChoreId()];
  // A frame may itself be out of sight.
  if (window !== window.top) bringIntoView(node, "nearest");
  const labels = labelsOf(lineage(node)[0]);
  // A click on its label does for a box that is ticked. A field's picker opens only for a click on the field.
  const needsOwnBox = labels.length > 0 && !fits(lineage(node)[0], "[type=checkbox], [type=radio], [type=file]");
  let spot = scrollToSpot(node, needsOwnBox ? [node] : [node, ...labels]);
  if (needsOwnBox && "cover" in spot && !spot.cover) spot = scrollToSpot(node, labels);
  const hasScrolled = JSON.stringify(centreOf(node)) !== place;
  if ("cover" in spot)
    return { blocked: spot.cover ? `it is covered by ${sketch(spot.cover)}` : "it cannot be scrolled into view" };
  lastAim = { node, ...spot, centre: centreOf(node), frameTime: document.timeline.currentTime };
  if (hasScrolled) lastAim.newestChore = newestChore;
  const isUnderPointer = before !== null && isSameAim(lastAim, before) && fits(spot.hit, HOVERED);
  // The target has had its frame to move in.
  if (isUnderPointer) lastAim.frameTime = before.frameTime;
  const box = [node, ...labels].flatMap(boxesOf).find((it) => holdsPoint(it, spot.point.x, spot.point.y));
  return { ok: { point: spot.point, box: box && rectOf(box), isUnderPointer, hasScrolled } };
}

/**
 * What a click on a control would hit instead, wherever the page is scrolled to. A dialog is meant to be in the way.
 * @param {number} id
 */
function obstacleTo(id) {
  const node = nodeOf(id);
  if (!node) return GONE;
  const spot = scrollToSpot(node, [node, ...labelsOf(lineage(node)[0])]);
  if ("point" in spot) return { ok: null };
  if (!spot.cover || lineage(node).includes(spot.cover)) return { blocked: "it cannot be scrolled into view" };
  const dialogs = [...document.querySelectorAll("dialog[open], [role=dialog], [role=alertdialog], [aria-modal=true]")];
  const isAsking = dialogs.some((it) => it.checkVisibility({ visibilityProperty: true }) && !it.contains(node));
  return isAsking ? { blocked: "a dialog is open" } : { ok: sketch(spot.cover) };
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
  const { node, point, centre, frameTime, newestChore } = lastAim;
  if (document.timeline.currentTime === frameTime) await nextFrame();
  if (newestChore !== undefined) {
    // A part of the page may come to life only once it is seen.
    await nextFrame();
    if (pendingWork().chores.some((it) => it.id > newestChore && it.delayMs <= 500)) return REACTING;
  }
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
