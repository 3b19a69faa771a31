// What an element is, what it is called and which state it is in.

/** @param {Record<string, string>} table Space-separated keys by kind. */
function kindTable(table) {
  return new Map(Object.entries(table).flatMap(([kind, keys]) => keys.split(" ").map((key) => [key, kind])));
}

const KIND_BY_ROLE = kindTable({
  button: "button",
  link: "link",
  textField: "textbox searchbox spinbutton slider",
  checkbox: "checkbox switch",
  radio: "radio",
  dropdown: "combobox listbox",
  option: "option",
  tab: "tab",
  heading: "heading",
  dialog: "dialog alertdialog",
  list: "list feed tree",
  item: "listitem treeitem",
  table: "table grid treegrid",
  row: "row",
  cell: "cell gridcell rowheader",
  columnHeader: "columnheader",
  article: "article",
  section: "region group radiogroup tabpanel toolbar log figure",
  main: "main",
  form: "form search",
  menu: "menu menubar",
  menuItem: "menuitem menuitemcheckbox menuitemradio",
  image: "img image",
  alert: "alert status",
  header: "banner",
  footer: "contentinfo",
  navigation: "navigation tablist",
  sidebar: "complementary",
  term: "term",
});

const KIND_BY_TAG = kindTable({
  button: "button summary",
  link: "a",
  textField: "textarea",
  dropdown: "select",
  heading: "h1 h2 h3 h4 h5 h6",
  dialog: "dialog",
  list: "ul ol menu",
  item: "li",
  table: "table",
  row: "tr",
  cell: "td th",
  article: "article",
  section: "section fieldset details figure",
  main: "main",
  form: "form search",
  image: "img svg canvas",
  header: "header",
  footer: "footer",
  navigation: "nav",
  sidebar: "aside",
  term: "dt",
  label: "label",
});

const KIND_BY_INPUT_TYPE = kindTable({
  button: "button submit reset image",
  checkbox: "checkbox",
  radio: "radio",
  fileField: "file",
});

const FRAME_TAGS = new Set(["iframe", "frame", "object", "embed"]);
const FIELD_KINDS = new Set(["textField", "fileField", "checkbox", "radio", "dropdown"]);
const CONTROL_KINDS = new Set([...FIELD_KINDS, "button", "link", "option", "tab", "menuItem"]);

/** @param {Element} element */
function isEditingHost(element) {
  return element instanceof HTMLElement && element.isContentEditable && !element.parentElement?.isContentEditable;
}

/** @param {Element} element */
function kindOf(element) {
  const byRole = KIND_BY_ROLE.get(element.getAttribute("role")?.trim().split(" ")[0] ?? "");
  // Whatever its role, the document in it has to be read. Only an embedded picture has none.
  if (FRAME_TAGS.has(element.localName) && !(byRole === "image" && fits(element, "object, embed"))) return "frame";
  if (byRole) return segmentsOf(element).length > 0 ? "textField" : byRole;
  if (element instanceof HTMLInputElement) return KIND_BY_INPUT_TYPE.get(element.type) ?? "textField";
  if (isEditingHost(element)) return "textField";
  if (element.localName === "th") {
    const headsRow =
      element.getAttribute("scope") === "row" || element.parentElement?.querySelector(":scope > td:not(:empty)");
    if (!headsRow) return "columnHeader";
  }
  const byTag = KIND_BY_TAG.get(element.localName);
  return byTag ?? (element.hasAttribute("aria-live") ? "alert" : "generic");
}

/**
 * The name that an element gets from what is in it, leaving out fields, whose values are no part of a name.
 * @param {Node} node
 * @returns {string}
 */
function contentName(node, isTop = true) {
  if (node instanceof Text) return node.data;
  if (!(node instanceof Element)) return "";
  const { display, visibility } = getComputedStyle(node);
  if (!isTop) {
    if (fits(node, "input, select, textarea, [aria-hidden=true]") || display === "none") return "";
    if (visibility !== "visible") return "";
    const given = node.getAttribute("aria-label") ?? node.getAttribute("alt");
    if (given) return ` ${given} `;
    if (node instanceof SVGSVGElement) return ` ${node.querySelector("title")?.textContent ?? ""} `;
  }
  const name = childrenOf(node)
    .map((child) => contentName(child, false))
    .join("");
  return display === "inline" && node.localName !== "br" ? name : ` ${name} `;
}

/**
 * Every name of an element but its visible text.
 * @param {Element} element
 * @param {string} kind
 */
function namesOf(element, kind) {
  const labels = referencedBy(element, "aria-labelledby");
  // A button that opens a list is labelled by its own choice too, which is no part of what people call it.
  const others = element.hasAttribute("aria-label") ? labels : labels.filter((label) => !element.contains(label));
  const joined = (/** @type {Element[]} */ parts) =>
    parts.map((label) => (label === element && element.ariaLabel) || contentName(label)).join(" ");
  const names = [
    joined(others),
    others.length < labels.length ? joined(labels) : "",
    element.getAttribute("aria-label"),
  ];
  names.push(...labelsOf(element).map((label) => contentName(label)));
  if (kind === "table" || kind === "section" || kind === "image") {
    const caption = element.querySelector(":scope > :is(caption, legend, figcaption, summary, title)");
    names.push(caption && contentName(caption));
  }
  const holdsValue = kind === "textField" || kind === "dropdown";
  if (CONTROL_KINDS.has(kind) && !holdsValue) names.push(contentName(element));
  if (kind === "heading" && !element.textContent?.trim()) names.push(contentName(element));
  names.push(element.getAttribute("alt"));
  if (kind !== "generic" || !element.textContent?.trim()) names.push(element.getAttribute("title"));
  return names.filter((name) => name?.trim());
}

/**
 * @param {Element} element
 * @param {string} name
 */
function ariaFlag(element, name) {
  const value = element.getAttribute(name);
  return value === "true" ? true : value === "false" || value === "mixed" ? false : undefined;
}

/**
 * A spinner, a bar with no value, or a placeholder that shimmers. One that only turns may be an ornament.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function showsBusyness(element, style) {
  if (!element.hasAttributes() && element.localName !== "progress") return false;
  if (fits(element, "[aria-busy=true], [role=progressbar]:not([aria-valuenow]), progress:indeterminate")) {
    // A toast's bar counts its time down.
    return !element.getAnimations().some((animation) => remainingMs(animation) > 1000);
  }
  if (style.animationIterationCount !== "infinite") return false;
  const names = `${element.getAttribute("class")} ${element.getAttribute("id")} ${element.getAttribute("aria-label")}`;
  return /spin|load|skeleton|shimmer|busy/i.test(names) && !/logo/i.test(names);
}

/**
 * Whether a control that markup does not disable is dead all the same: by its own looks, or as part of a dead area.
 * @param {Element} element
 * @param {string} kind
 * @returns {"greyed" | "shielded" | undefined}
 */
function deadnessOf(element, kind) {
  const style = getComputedStyle(element);
  const isMarked =
    [...element.classList].some((name) => /^([\w]+[-_]+)*disabled$/.test(name) && !/(^|-)not?-/.test(name)) ||
    fits(element, "[disabled]:not([disabled=false]), [data-disabled]:not([data-disabled=false])");
  if (isMarked || style.cursor === "not-allowed") return "greyed";
  // A box or a field is often worked through its label.
  const ignoresPointer = style.pointerEvents === "none" && !(FIELD_KINDS.has(kind) && kind !== "textField");
  if (!ignoresPointer && !element.closest("[inert]")) return undefined;
  const isBehindPopup = [...document.querySelectorAll(`${OPEN_POPUP}, [role=dialog]`)].some(
    (popup) => popup.checkVisibility() && !popup.contains(element),
  );
  return isBehindPopup ? "shielded" : "greyed";
}

/**
 * What a field holds, as its user sees it.
 * @param {Element} element
 */
function heldValue(element) {
  if (element instanceof HTMLSelectElement)
    return [...element.selectedOptions].map((option) => option.label).join(", ");
  if (element instanceof HTMLInputElement && element.files)
    return [...element.files].map((file) => file.name).join(", ");
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) return element.value;
  if (element instanceof HTMLElement && element.isContentEditable && !fits(element, "[role=spinbutton]"))
    return editedText(element);
  if (segmentsOf(element).length > 0) return segmentedText(element);
  return element.getAttribute("aria-valuetext") ?? element.getAttribute("aria-valuenow") ?? undefined;
}

/**
 * Validity is not known where the page says that a field is valid and the browser that it is not.
 * @param {Element} field
 */
function validationOf(field) {
  const mark = field.getAttribute("aria-invalid");
  const isMarked =
    (mark && mark !== "false") || fits(field, ".is-invalid, .invalid, [data-invalid]:not([data-invalid=false])");
  const isRefused = fits(field, ":invalid");
  return {
    invalid: isMarked ? true : mark && isRefused ? undefined : isRefused,
    required: fits(field, ":required, [aria-required=true]") || undefined,
  };
}

/**
 * A state is left undefined where the element cannot have it.
 * @param {Element} element
 * @param {string} kind
 */
function statesOf(element, kind) {
  const isToggle = element instanceof HTMLInputElement && (element.type === "checkbox" || element.type === "radio");
  const details = element.localName === "summary" ? element.parentElement : element;
  const pressed = ariaFlag(element, "aria-pressed");
  const current = element.getAttribute("aria-current");
  const selected =
    ariaFlag(element, "aria-selected") ??
    (current === null ? undefined : /^(page|step|location|date|time|true)$/.test(current));
  const takesInput = CONTROL_KINDS.has(kind);
  const disabled = fits(element, ":disabled") || (takesInput && element.closest("[aria-disabled=true]") !== null);
  return {
    disabled: disabled || ariaFlag(element, "aria-disabled") || undefined,
    deadness: takesInput && !disabled ? deadnessOf(element, kind) : undefined,
    mixed:
      (isToggle ? element.indeterminate : fits(element, "[aria-checked=mixed], [aria-pressed=mixed]")) || undefined,
    readOnly:
      (takesInput && fits(element, "[readonly], [aria-readonly=true], [role=textbox][contenteditable=false]")) ||
      undefined,
    checked: isToggle ? element.checked && !element.indeterminate : (ariaFlag(element, "aria-checked") ?? pressed),
    selected: selected ?? (takesInput && fits(element, ".selected, .active, .current") ? true : undefined),
    ...(FIELD_KINDS.has(kind) && validationOf(element)),
    expanded: details instanceof HTMLDetailsElement ? details.open : ariaFlag(element, "aria-expanded"),
  };
}

/**
 * A row that heads or sums up a table, or says that it is empty.
 * @param {Element} row
 */
function isTableFurniture(row) {
  if (row.parentElement?.matches("thead, tfoot")) return true;
  const cells = [...row.children];
  const isHeader = cells.some((cell) => kindOf(cell) === "columnHeader");
  const isBanner = cells.length === 1 && cells[0] instanceof HTMLTableCellElement && cells[0].colSpan > 1;
  return isBanner || (isHeader && !cells.some((cell) => kindOf(cell) === "cell" && cell.textContent?.trim()));
}
