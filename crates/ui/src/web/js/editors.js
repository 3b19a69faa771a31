// Reads editors: those that are editable markup, and those that draw their lines and catch keys in a hidden field.

/** @param {Element} element */
function isMonospaced(element) {
  return /mono|courier|consolas|menlo/i.test(getComputedStyle(element).fontFamily);
}

/**
 * The text of editable markup, a line for each block, without the placeholder and other decorations.
 * @param {Element} host
 */
function editedText(host) {
  let text = "";
  const visit = (/** @type {Node} */ node) => {
    if (node instanceof Text) text += node.data;
    if (!(node instanceof Element)) return;
    const { display, pointerEvents } = getComputedStyle(node);
    const isDecoration =
      fits(node, "[contenteditable=false]") && (node.ariaHidden === "true" || pointerEvents === "none");
    if (display === "none" || (isDecoration && node !== host)) return;
    const isBlock = !/^(inline|contents)/.test(display);
    if (isBlock && !text.endsWith("\n")) text += "\n";
    if (node.localName === "br") text += "\n";
    childrenOf(node).forEach(visit);
    if (isBlock && !text.endsWith("\n")) text += "\n";
  };
  visit(host);
  return text
    .replace(/[\ufeff\u200b]/g, "")
    .replace(/\u00a0/g, " ")
    .trim();
}

/**
 * Whether editable markup has a spacer in place of the lines that are scrolled far away.
 * @param {Element} host
 */
function leavesOutLines(host) {
  return [...host.querySelectorAll(":scope > div[contenteditable=false]:empty")].some((it) => it.clientHeight > 40);
}

/**
 * @param {Element} field
 * @param {CSSStyleDeclaration} style
 * @param {string} sight
 */
function isKeyCatcher(field, style, sight) {
  const takesKeys = field instanceof HTMLTextAreaElement || Boolean(Reflect.get(field, "editContext"));
  const isOutOfSight = () => sight !== "visible" || parseInt(style.zIndex) < 0 || field.clientWidth < 12;
  return takesKeys && isOutOfFlow(style) && isOutOfSight();
}

/** @param {Node | null} box */
function isEditorBox(box) {
  if (!(box instanceof Element) || box.clientWidth < 60 || box.clientHeight < 12) return false;
  const parts = () => [box, ...box.querySelectorAll("div, pre")].slice(0, 60);
  return getComputedStyle(box).position !== "static" && parts().some(isMonospaced);
}

/**
 * The pieces of text that an editor draws as its content. Line numbers and pop-ups have another cursor.
 * @param {Element} box
 * @param {Element} field
 */
function drawnPieces(box, field) {
  const walker = document.createTreeWalker(box, NodeFilter.SHOW_TEXT);
  const hasCaret = (/** @type {Element} */ it) => it !== field && getComputedStyle(it).cursor === "text";
  const isMarked = [...box.querySelectorAll("div")].some(hasCaret);
  const pieces = [];
  for (let text; (text = /** @type {Text | null} */ (walker.nextNode()));) {
    const holder = /** @type {Element} */ (text.parentElement);
    const [rect] = rectsOfText(text);
    const isContent = !field.contains(holder) && (!isMarked || hasCaret(holder));
    if (rect && isContent && holder.checkVisibility({ visibilityProperty: true })) pieces.push({ text, rect });
  }
  // Lines that have scrolled into view are added at the end.
  return pieces.sort((a, b) => (Math.abs(a.rect.top - b.rect.top) < a.rect.height / 2 ? 0 : a.rect.top - b.rect.top));
}

/**
 * @param {Element} box
 * @param {Element} field
 */
function drawnLines(box, field) {
  const pieces = drawnPieces(box, field);
  let [text, top] = ["", pieces[0]?.rect.top ?? 0];
  for (const { text: piece, rect } of pieces) {
    if (rect.top - top > rect.height / 2) text += "\n";
    text += piece.data;
    top = rect.top;
  }
  const frame = box.getBoundingClientRect();
  const [first, last] = [pieces[0]?.rect, pieces.at(-1)?.rect];
  // Where lines fill the box, or its content is scrolled, there may be more that are not drawn.
  const holders = pieces.length > 0 ? lineage(pieces[0].text).filter((it) => box.contains(it)) : [];
  const edges = holders.map((it) => it.getBoundingClientRect());
  const isCutBelow =
    last && last.bottom > frame.bottom - 1 && edges.some((it) => it.bottom > last.bottom + 2 * last.height);
  const isCutAbove = first && edges.some((it) => it.top < Math.min(first.top, frame.top) - first.height);
  return {
    text: text
      .replace(/\u00a0/g, " ")
      .replace(/\u200b/g, "")
      .trim(),
    isPartial: Boolean(isCutAbove || isCutBelow),
  };
}
