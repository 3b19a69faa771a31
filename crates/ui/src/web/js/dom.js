// The composed tree, in which shadow roots stand in for their hosts' children, and the ids that name its nodes.

/** @type {WeakMap<Node, number>} */
const ids = new WeakMap();
/** @type {Map<number, WeakRef<Node>>} */
const nodesById = new Map();

/** @param {Node} node */
function idOf(node) {
  let id = ids.get(node);
  if (id === undefined) {
    id = nodesById.size + 1;
    ids.set(node, id);
    nodesById.set(id, new WeakRef(node));
  }
  return id;
}

/**
 * The node, while it is still on the page.
 * @param {number} id
 */
function nodeOf(id) {
  const node = nodesById.get(id)?.deref();
  return node?.isConnected ? node : null;
}

/**
 * A form's fields shadow its properties by name, so `matches` or `childNodes` could be an input.
 * @param {Element} element
 * @param {string} selector
 * @returns {boolean}
 */
function fits(element, selector) {
  return Element.prototype.matches.call(element, selector);
}

/**
 * Puts a question to our scripts in the page's own world, which answer at once or not at all.
 * @param {string} topic
 * @param {(answer: Event) => void} listener
 * @param {number} [detail]
 * @param {EventTarget} [subject]
 */
function askPageWorld(topic, listener, detail, subject = window) {
  addEventListener(`elenchos:${topic}`, listener);
  subject.dispatchEvent(new CustomEvent(`elenchos:ask-${topic}`, { detail, composed: true }));
  removeEventListener(`elenchos:${topic}`, listener);
}

/** @type {WeakMap<Element, ShadowRoot>} */
const closedRoots = new WeakMap();
let closedRootsHeardOf = 0;

/** Hears from `closed-roots.js` of those that were made since it was last asked. */
function collectClosedRoots() {
  const collect = (/** @type {Event} */ answer) => {
    closedRootsHeardOf = Number(/** @type {CustomEvent} */ (answer).detail);
    for (const { startContainer: root } of CSS.highlights.get("elenchos-roots") ?? []) {
      if (root instanceof ShadowRoot) closedRoots.set(root.host, root);
    }
  };
  askPageWorld("roots", collect, closedRootsHeardOf);
}

/**
 * Takes a closed root that markup has declared, which only the protocol can find.
 * @param {ShadowRoot} root
 */
function adoptRoot(root) {
  closedRoots.set(root.host, root);
}

/** @param {Element | null} element */
function shadowOf(element) {
  return element && (element.shadowRoot ?? closedRoots.get(element) ?? null);
}

/**
 * The browser names a node's slot only in an open root.
 * @param {Element | Text} node
 */
function slotOf(node) {
  const closed = node.parentElement && closedRoots.get(node.parentElement);
  if (!closed) return node.assignedSlot;
  return [...closed.querySelectorAll("slot")].find((slot) => slot.assignedNodes().includes(node)) ?? null;
}

/**
 * Those of the last reading. The document knows nothing of their changes or animations.
 * @type {Set<ShadowRoot>}
 */
const shadowRoots = new Set();

/**
 * @param {Element} element
 * @returns {Node[]}
 */
function childrenOf(element) {
  const shadow = shadowOf(element);
  if (shadow) shadowRoots.add(shadow);
  if (element instanceof HTMLSlotElement) {
    const assigned = element.assignedNodes();
    if (assigned.length > 0) return assigned;
  }
  return [...Reflect.get(Node.prototype, "childNodes", shadow ?? element)];
}

/**
 * @param {Node} node
 * @returns {Element | null}
 */
function parentOf(node) {
  const slot = node instanceof Element || node instanceof Text ? slotOf(node) : null;
  const parent = slot ?? Reflect.get(Node.prototype, "parentNode", node);
  if (parent instanceof ShadowRoot) return parent.host;
  return parent instanceof Element ? parent : null;
}

/**
 * The node if it is an element, and then the elements round it.
 * @param {Node | null} node
 */
function lineage(node) {
  const elements = node instanceof Element ? [node] : [];
  for (let above = node && parentOf(node); above; above = parentOf(above)) elements.push(above);
  return elements;
}

function focusedElement() {
  let focused = document.activeElement;
  for (let inner; (inner = shadowOf(focused)?.activeElement);) focused = inner;
  return focused;
}

/**
 * @param {number} x
 * @param {number} y
 */
function elementAt(x, y) {
  let found = document.elementFromPoint(x, y);
  for (let inner; (inner = shadowOf(found)?.elementFromPoint(x, y)) && inner !== found;) found = inner;
  return found;
}

/**
 * @param {Element} element
 * @returns {HTMLLabelElement[]}
 */
function labelsOf(element) {
  if (element instanceof HTMLFormElement || !("labels" in element)) return [];
  // Asking for `labels` searches the whole document, which a long table cannot afford for each button.
  if (!element.id && !element.closest("label")) return [];
  return element.labels instanceof NodeList ? /** @type {HTMLLabelElement[]} */ ([...element.labels]) : [];
}

/**
 * The elements whose ids an attribute lists.
 * @param {Element} element
 * @param {string} attribute
 * @returns {Element[]}
 */
function referencedBy(element, attribute) {
  const [ids, root] = [element.getAttribute(attribute), element.getRootNode()];
  if (!ids || !(root instanceof Document || root instanceof ShadowRoot)) return [];
  return ids.split(/\s+/).flatMap((id) => root.getElementById(id) ?? []);
}

const range = new Range();

/**
 * The line boxes of a text, or of a part of it.
 * @param {Text} text
 */
function rectsOfText(text, start = 0, end = text.length) {
  range.setStart(text, start);
  range.setEnd(text, end);
  return [...range.getClientRects()].filter((rect) => rect.width > 0 && rect.height > 0);
}

/** Resolves once the next frame is drawn and the tasks that were queued before it have run. */
function nextFrame() {
  return new Promise((resolve) => {
    // A frame that is out of sight is never drawn.
    const timer = setTimeout(resolve, 100);
    requestAnimationFrame(() => {
      clearTimeout(timer);
      resolve(nextTask());
    });
  });
}

function nextTask() {
  return new Promise((resolve) => {
    const channel = new MessageChannel();
    channel.port1.onmessage = resolve;
    channel.port2.postMessage(null);
  });
}
