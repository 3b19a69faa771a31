// Runs in the reader's world from the start of each document. It notes the short texts that have appeared since the
// last input, so that one which is gone before the next reading is still known.

/** @typedef {{number: number, holder: Element, text: string, from: number, to?: number, isNative?: boolean}} Flash */

/* exported flashLog */
// The reader is another script, and finds this on the global object.
var flashLog = (() => {
  const [MOST_FLASHES, MOST_CHANGES, MOST_TEXTS, LONGEST_TEXT] = [100, 40, 30, 300];
  const NOTICES = "[role=alert], [role=status], [aria-live], [role=dialog], dialog";

  const log = {
    /** @type {Flash[]} */
    flashes: [],
    /** @type {PerformanceEntry[]} */
    requests: [],
    hasHadInput: false,
    /** The reader itself is scrolling. */
    isPaused: false,
  };
  let flashesSoFar = 0;
  /** @type {Map<Node, number>} Each with the time of its change, which may be before a reply that the frame is after. */
  const changed = new Map();

  const isInline = (/** @type {Element} */ element) => /^(inline|contents)$/.test(getComputedStyle(element).display);
  /** Text for screen readers has a box of one pixel, or lies far off. */
  const isShown = (/** @type {Element} */ element) => {
    const { width, height, right, bottom } = element.getBoundingClientRect();
    const isDrawn = element.checkVisibility({ visibilityProperty: true, opacityProperty: true });
    return isDrawn && width > 2 && height > 2 && right > 0 && bottom > 0 && element.clientHeight !== 1;
  };
  /** @type {(holder: Element) => string} */
  const textOf = (holder) =>
    [...holder.childNodes]
      .map((it) =>
        it instanceof Text ? it.data : it instanceof Element && isInline(it) && isShown(it) ? textOf(it) : " ",
      )
      .join("");
  const shownText = (/** @type {Element} */ holder) =>
    holder instanceof HTMLFormElement || !isShown(holder) ? "" : textOf(holder).trim();

  /** @type {(holder: Element, text: string, more?: Partial<Flash>) => void} */
  const add = (holder, text, more) => {
    if (log.flashes.length === MOST_FLASHES) log.flashes.splice(MOST_FLASHES / 2, 1);
    log.flashes.push({ number: ++flashesSoFar, holder, text, from: performance.now(), ...more });
  };

  /** The blocks in or round a node that hold text of their own. Of a large part, only those in notices. */
  const holdersIn = (/** @type {Node} */ node) => {
    const isLarge = node instanceof Element && (node.textContent ?? "").length > 3 * LONGEST_TEXT;
    const roots = isLarge ? [...Element.prototype.querySelectorAll.call(node, NOTICES)].slice(0, 5) : [node];
    /** @type {Set<Element>} */
    const holders = new Set();
    for (const root of roots) {
      const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
      let text = root instanceof Text ? root : walker.nextNode();
      for (let count = 0; text && count < MOST_TEXTS; count++, text = walker.nextNode()) {
        let holder = text.nodeValue?.trim() ? text.parentElement : null;
        while (holder?.parentElement && isInline(holder)) holder = holder.parentElement;
        if (holder && !(holder instanceof HTMLElement && holder.isContentEditable)) holders.add(holder);
      }
    }
    return holders;
  };

  const look = () => {
    isLookDue = false;
    for (const flash of log.flashes)
      if (flash.to === undefined && shownText(flash.holder) !== flash.text) flash.to = performance.now();
    const timed = (/** @type {[Node, number]} */ [node, at]) =>
      [...holdersIn(node)].map((it) => /** @type {const} */ ([it, at]));
    const holders = new Map(log.isPaused ? [] : [...changed].flatMap(timed));
    changed.clear();
    for (const [holder, from] of holders) {
      const text = (holder.textContent ?? "").length <= 3 * LONGEST_TEXT ? shownText(holder) : "";
      const isKnown = log.flashes.some((it) => it.holder === holder && it.to === undefined);
      if (text && text.length <= LONGEST_TEXT && !isKnown) add(holder, text, { from });
    }
  };
  let isLookDue = false;
  const lookSoon = (/** @type {Node[]} */ nodes) => {
    for (const node of nodes) if (changed.size < MOST_CHANGES) changed.set(node, performance.now());
    if (!isLookDue) requestAnimationFrame(look);
    isLookDue = true;
  };

  const nodesOf = (/** @type {MutationRecord} */ it) => (it.type === "childList" ? [...it.addedNodes] : [it.target]);
  const observer = new MutationObserver((records) => lookSoon(records.slice(0, 5 * MOST_CHANGES).flatMap(nodesOf)));
  addEventListener("DOMContentLoaded", () => {
    const attributeFilter = ["class", "style", "hidden", "open", "data-state"];
    observer.observe(document, { subtree: true, childList: true, characterData: true, attributeFilter });
    lookSoon(document.body ? [...document.body.children] : []);
  });
  // What fades in is not shown yet in the frame in which it is added.
  for (const type of ["transitionend", "animationend"])
    addEventListener(type, ({ target }) => target instanceof Element && lookSoon([target]), true);

  const startAnew = (/** @type {Event} */ event) => {
    if (event.isTrusted) Object.assign(log, { flashes: [], hasHadInput: true });
  };
  for (const type of ["pointerdown", "keydown"]) addEventListener(type, startAnew, { capture: true, passive: true });

  // The browser draws its bubble only at the field to which it then gives the focus.
  const hearOfBubble = (/** @type {Event} */ event) => {
    const field = /** @type {HTMLInputElement} */ (event.target);
    const isByTyping = isTyping;
    requestAnimationFrame(() => {
      if (isByTyping || event.defaultPrevented || document.activeElement !== field || field.form?.noValidate) return;
      add(field, field.validationMessage, { isNative: true, to: performance.now() });
    });
  };
  // A page that asks for the validity after each key shows no bubble.
  let isTyping = false;
  addEventListener("input", () => (isTyping = true), true);
  for (const type of ["click", "keydown"]) addEventListener(type, () => (isTyping = false), true);
  addEventListener("invalid", hearOfBubble, true);

  new PerformanceObserver((list) => {
    log.requests = [...log.requests, ...list.getEntries()].slice(-200);
  }).observe({ type: "resource" });
  return log;
})();
