// What kind of widget an element is, and what stands for a field that is not drawn itself. `widget/` drives them.

const WIDGET_BY_ROLE = kindTable({
  slider: "slider",
  spinButton: "spinbutton",
  switch: "switch",
  meter: "progressbar meter",
  tooltip: "tooltip",
  listbox: "listbox",
  treeItem: "treeitem",
});

/** @type {WeakMap<Node, Element>} For each face, the field that takes its input. */
const fieldsByFace = new WeakMap();

/** @param {number} id */
function fieldOf(id) {
  const node = nodeOf(id);
  return node && (fieldsByFace.get(node) ?? node);
}

/**
 * The parts of a date or a time that is typed part by part.
 * @param {Element} element
 */
function segmentsOf(element) {
  if (element.getAttribute("role") !== "group" || element.childElementCount > 20) return [];
  const segments = [...element.querySelectorAll("[role=spinbutton]:not(input)")];
  const isInnermost = () => !segments.some((it) => it.closest("[role=group]") !== element);
  return segments.length > 1 && isInnermost() ? segments : [];
}

/**
 * Empty while every part shows its placeholder.
 * @param {Element} group
 */
function segmentedText(group) {
  const segments = segmentsOf(group);
  const whole = new Range();
  whole.setStartBefore(segments[0]);
  whole.setEndAfter(segments[segments.length - 1]);
  const text = whole.toString().replace(/\p{Cf}/gu, "");
  return /\d/.test(text) ? text.trim() : "";
}

/**
 * @param {Element} element
 * @param {string} kind
 */
function widgetOf(element, kind) {
  const byRole = WIDGET_BY_ROLE.get(element.getAttribute("role") ?? "");
  if (byRole) return byRole;
  if (element instanceof HTMLInputElement) return { range: "slider", number: "spinButton" }[element.type];
  if (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement) return "meter";
  if (kind === "textField" && segmentsOf(element).length > 0) return "segments";
  if (kind === "textField" && element.localName !== "textarea") return "editor";
  return fits(element, "[aria-live=polite], [aria-live=assertive]") ? "live" : undefined;
}

/**
 * The number that a slider, a spin button or a meter stands at, and for a meter also how full it is.
 * @param {Element} element
 * @param {string} widget
 */
function amountsOf(element, widget) {
  const number = (/** @type {string} */ own, /** @type {string} */ aria) =>
    parseFloat(element.getAttribute(aria) ?? Reflect.get(element, own));
  const amount = fits(element, "progress:indeterminate") ? NaN : number("value", "aria-valuenow");
  if (!isFinite(amount)) return {};
  if (widget !== "meter") return { amount };
  const [least, most] = [number("min", "aria-valuemin") || 0, number("max", "aria-valuemax") || 100];
  const percent = Math.round((1000 * (amount - least)) / (most - least)) / 10;
  // What it says in figures is what a person goes by.
  const [said] = /^\d+(\.\d+)?(?=\s?%$)/.exec(element.textContent?.trim() ?? "") ?? [];
  const isOwnText = said && !fits(element, "progress, meter") && Math.abs(Number(said) - percent) >= 1;
  if (isOwnText) return { amount: Number(said), value: said, shown: `${said}%` };
  return { amount, value: heldValue(element) ?? String(amount), shown: `${percent}%` };
}

/**
 * What a native date field draws, where its value is in ISO form.
 * @param {HTMLInputElement} field
 */
function shownDate({ valueAsDate }) {
  return valueAsDate?.toLocaleDateString(undefined, {
    day: "2-digit",
    month: "2-digit",
    year: "numeric",
    timeZone: "UTC",
  });
}

/**
 * The fields of `Node` that widgets go by.
 * @param {Element} element
 * @param {string} kind
 */
function widgetFacts(element, kind) {
  const widget = widgetOf(element, kind);
  /** @type {Record<string, unknown>} */
  const facts = { widget };
  if (widget === "slider" || widget === "spinButton" || widget === "meter")
    Object.assign(facts, amountsOf(element, widget));
  if (element instanceof HTMLInputElement && element.type === "date") facts.shown = shownDate(element);
  if (widget === "editor" && leavesOutLines(element)) facts.partial = true;
  if (element instanceof HTMLAnchorElement && !/^(#?$|javascript:)/.test(element.getAttribute("href") ?? ""))
    facts.href = element.href;
  if (fits(element, "[multiple], [aria-multiselectable=true]")) facts.multiple = true;
  if (kind === "dialog" && fits(element, ":modal, [aria-modal=true]")) facts.modal = true;
  if (!CONTROL_KINDS.has(kind)) return facts;
  if (fits(element, "[aria-haspopup]:not([aria-haspopup=false]), [popovertarget]")) facts.hasPopup = true;
  const active = referencedBy(element, "aria-activedescendant").flatMap((it) => it.closest("[role=listbox]") ?? []);
  const controlled = [...referencedBy(element, "aria-controls"), ...referencedBy(element, "aria-owns"), ...active];
  if (controlled.length > 0) facts.controls = controlled.map(idOf);
  return facts;
}

/**
 * Whether it lies over the page, as a menu does, and not just in a place that a script has worked out.
 * @param {CSSStyleDeclaration} style
 */
function floats(style) {
  return isOutOfFlow(style) && (style.position === "fixed" || parseInt(style.zIndex) > 0 || style.boxShadow !== "none");
}

/**
 * Whether a text is set so much larger, or larger and bolder, than the page's that a person takes it for a heading.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {number} usualSize
 */
function looksLikeHeading(element, style, usualSize) {
  if (!(element.firstChild instanceof Text) || element.childElementCount > 1) return false;
  const growth = parseFloat(style.fontSize) / usualSize;
  return growth >= 1.24 || (growth >= 1.1 && parseInt(style.fontWeight) >= 500);
}

/**
 * The element that a person sees of a field which is kept out of sight: a slider's thumb, the box of a dropdown, or
 * the lines of a code editor.
 * @param {Element} field
 * @param {ViewNode} node
 * @param {CSSStyleDeclaration} style
 * @param {ViewNode[]} around The nodes round it, the innermost first.
 */
function faceOf(field, node, style, around) {
  if (style.visibility !== "visible" || fits(field, "[aria-hidden=true][tabindex='-1']")) return undefined;
  const isPlain = (/** @type {ViewNode} */ it) => it.kind === "generic" && it.tag !== "body" && it.tag !== "html";
  const isDrawn = (/** @type {ViewNode} */ it) => it.sight === "visible" && isPlain(it);
  if (node.widget === "slider") return node.sight === "hidden" ? around.slice(0, 2).find(isDrawn) : undefined;
  if (fits(field, "input[role=combobox]"))
    return node.sight === "hidden" ? around.slice(0, 2).find(isDrawn) : undefined;
  if (!isKeyCatcher(field, style, node.sight)) return undefined;
  return around.find((it) => isPlain(it) && isEditorBox(nodeOf(Number(it.handle))));
}

/**
 * Makes a face the field, in its own place and with its own handle.
 * @param {ViewNode} face
 * @param {Element} field
 * @param {ViewNode} node The field's.
 */
function standIn(face, field, node) {
  const element = /** @type {Element} */ (nodeOf(Number(face.handle)));
  fieldsByFace.set(element, field);
  const { parent, handle, rect, classes, testId = node.testId } = face;
  const selectors = [face.selectors ?? [], node.selectors ?? []].flat();
  Object.assign(face, node, { parent, handle, rect, classes, testId, selectors, sight: "visible" });
  if (face.deadness === "greyed") face.deadness = deadnessOf(element, String(node.kind));
  if (node.kind === "textField" && node.widget !== "slider") {
    const lines = drawnLines(element, field);
    Object.assign(face, { widget: "editor", value: lines.text, partial: lines.isPartial });
  }
  Object.assign(node, { sight: "hidden", labels: [] });
}
