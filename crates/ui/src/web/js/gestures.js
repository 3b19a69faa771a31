// Dragging, dropping, scrolling, and clicking beside something. The functions answer as those of `aim.js` do.

const LONGEST_HOLD_MS = 1100;

/** @param {Element} element */
function looksDraggable(element) {
  return fits(element, "[draggable=true]") || /grab|move/.test(getComputedStyle(element).cursor);
}

/**
 * The entry of a list that a node is part of: the nearest element round it that has others like it beside it.
 * @param {Node} node
 */
function entryOf(node) {
  const around = lineage(node).slice(0, 6);
  const isLike = (/** @type {Element} */ a, /** @type {Element | null} */ b) =>
    b?.localName === a.localName && b.classList[0] === a.classList[0];
  const repeats = (/** @type {Element} */ it) =>
    !/^(inline|table-cell)$/.test(getComputedStyle(it).display) &&
    (isLike(it, it.nextElementSibling) || isLike(it, it.previousElementSibling));
  return around.find((it) => /^(item|row)$/.test(kindOf(it))) ?? around.find(repeats) ?? around[0];
}

/**
 * What has to be held to drag a node: itself, or the one handle in its entry.
 * @param {number} id
 */
function gripOf(id) {
  const node = nodeOf(id);
  if (!node) return GONE;
  const isHandle = (/** @type {Element} */ it) =>
    looksDraggable(it) || fits(it, "[aria-roledescription], [aria-label*=drag i], [aria-label*=reorder i]");
  if (lineage(node).slice(0, 6).some(isHandle)) return { ok: id };
  const handles = [...entryOf(node).querySelectorAll("*")].filter((it) => isHandle(it) && it.checkVisibility());
  return { ok: handles.length > 0 && handles.every((it) => handles[0].contains(it)) ? idOf(handles[0]) : id };
}

/**
 * With the button down, waits for the timers that pressing it has started, since a drag may need a hold first.
 * @param {number} _
 * @param {number} newestChore From before the press.
 */
async function holdOn(_, newestChore) {
  const isHolding = () =>
    pendingWork().chores.some((it) => it.kind === "timer" && it.id > newestChore && it.delayMs <= LONGEST_HOLD_MS);
  const began = performance.now();
  do await nextFrame();
  while (isHolding() && performance.now() - began < LONGEST_HOLD_MS);
  return { ok: null };
}

async function letFramePass() {
  await nextFrame();
  return null;
}

function choreMark() {
  return { ok: newestChoreId() };
}

/**
 * Where a drag ends. What is being dragged may well cover it.
 * @param {number} id
 * @param {{from: number | null, isAfter: boolean | null}} wanted
 */
function dropPoint(id, { from, isAfter }) {
  const node = nodeOf(id);
  if (!node) return GONE;
  if (!holdsPoint(viewportArea(), centreOf(node).x, centreOf(node).y)) bringIntoView(node, "center");
  if (isAfter === null) return { ok: centreOf(node) };
  const [entry, source] = [entryOf(node), from === null ? null : nodeOf(from)];
  const box = entry.getBoundingClientRect();
  const other = (entry.nextElementSibling ?? entry.previousElementSibling)?.getBoundingClientRect();
  const isAcross = other !== undefined && Math.abs(other.top - box.top) < box.height / 2;
  const along = (/** @type {DOMRect} */ it, /** @type {number} */ share) =>
    isAcross
      ? { x: it.left + it.width * share, y: it.top + it.height / 2 }
      : { x: it.left + it.width / 2, y: it.top + it.height * share };
  // In some lists the entry takes the place of the one that it is dropped on, and in others it goes to the nearer
  // side of that. Both agree on the far part of the last entry that it is to pass.
  const siblings = [...(entry.parentElement?.children ?? [])];
  const [start, end] = [siblings.findIndex((it) => it.contains(source)), siblings.indexOf(entry)];
  const comesFromThatSide = start >= 0 && isAfter === start > end;
  if (!comesFromThatSide) return { ok: along(box, isAfter ? 0.8 : 0.2) };
  return { ok: along(siblings[end + (isAfter ? 1 : -1)].getBoundingClientRect(), isAfter ? 0.2 : 0.8) };
}

/** @type {DragEvent | null} */
let lastDragOver = null;
const noteDragOver = (/** @type {DragEvent} */ event) => (lastDragOver = event);

function watchDragOver() {
  lastDragOver = null;
  addEventListener("dragover", noteDragOver, { capture: true, passive: true });
  return { ok: null };
}

/** A file that is dropped anywhere else is opened by the browser, in place of the page. */
function acceptsDrop() {
  removeEventListener("dragover", noteDragOver, true);
  return { ok: lastDragOver?.defaultPrevented ?? false };
}

/**
 * The boxes of an element or, where it spreads over the window as a dialog's backdrop does, of what is in it.
 * @param {Element} element
 * @returns {DOMRect[]}
 */
function contentBoxes(element) {
  const box = element.getBoundingClientRect();
  return fillsWindow(box) || !hasRoom(box) ? [...element.children].flatMap(contentBoxes) : [box];
}

/**
 * A point beside a node at which there is nothing to press.
 * @param {number} id
 */
function pointOutside(id) {
  const [element] = lineage(nodeOf(id));
  if (!element) return GONE;
  const boxes = contentBoxes(element);
  const shares = [0.995, 0.005, 0.9, 0.1, 0.5];
  const points = shares.flatMap((x) => shares.map((y) => ({ x: x * innerWidth, y: y * innerHeight })));
  const free = points.filter(({ x, y }) => {
    const isPressed = lineage(elementAt(x, y)).some((it) => fits(it, "label, iframe") || CONTROL_KINDS.has(kindOf(it)));
    return !isPressed && !boxes.some((box) => holdsPoint(box, x, y));
  });
  const isPlain = (/** @type {Point} */ { x, y }) => getComputedStyle(elementAt(x, y) ?? element).cursor !== "pointer";
  return free.length > 0 ? { ok: free.find(isPlain) ?? free[0] } : { blocked: "there is no free place beside it" };
}

/** @param {number} id */
function reveal(id) {
  const node = nodeOf(id);
  if (node) bringIntoView(node, "center");
  return node ? { ok: null } : GONE;
}

/**
 * Scrolls a part of the page or, with none, the window or the pane in the middle of an application that fills it.
 * @param {{id: number | null, toBottom: boolean}} wanted
 */
function scrollToEdge({ id, toBottom }) {
  const [part] = id === null ? [] : lineage(nodeOf(id));
  const scrolls = (/** @type {Element} */ it) => /auto|scroll/.test(getComputedStyle(it).overflowY);
  const overflows = (/** @type {Element | null} */ it) => it !== null && it.scrollHeight > it.clientHeight;
  const panes = part
    ? [part, ...part.querySelectorAll("*"), ...lineage(part).slice(1, 3)].filter((it) => overflows(it) && scrolls(it))
    : [
        document.scrollingElement,
        ...lineage(elementAt(innerWidth / 2, innerHeight / 2))
          .filter(scrolls)
          .reverse(),
      ];
  const scroller = panes.find(overflows);
  scroller?.scrollTo({ top: toBottom ? scroller.scrollHeight : -scroller.scrollHeight, behavior: "instant" });
  part?.scrollIntoView({ block: scroller ? "nearest" : toBottom ? "end" : "start", behavior: "instant" });
  return null;
}
