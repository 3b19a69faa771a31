// Reports what a person does, each time with the tree as it was just before. `recorder.rs` hears it.

/** In pixels. A press that ends further away is a drag. */
const CLICK_TOLERANCE = 8;
const LONGEST_CHECK = 120;
const SETS_ITSELF = "select, option, input:is([type=checkbox], [type=radio], [type=file], [type=range])";
const EDITING_KEYS = /^(Home|End|Backspace|Delete|ArrowLeft|ArrowRight|[acvxyz])$/i;
const NAMED_KEYS = /^(Enter|Escape|Tab|Backspace|Delete|Home|End|Page(Up|Down)|Arrow\w+|F\d+)$/;

class Recorder {
  constructor() {
    this.toolbar = window === window.top ? new Toolbar() : null;
    this.isChecking = false;
    /** The rest of a press that was for the recorder is kept from the page. */
    this.swallows = false;
    /** @type {ViewNode[] | undefined} */
    this.unsent = undefined;
    /** @type {{element: Element, x: number, y: number} | null} */
    this.pressed = null;
    /** @type {Element | null} */
    this.typedIn = null;
    /** @type {WeakSet<Element>} Fields stay secret when the page reveals them. */
    this.secretFields = new WeakSet();
    /** @type {Record<string, (event: any) => void>} */
    const listeners = {
      pointerdown: (event) => this.press(event),
      pointerup: (event) => this.release(event),
      drop: (event) => this.release(event),
      click: (event) => this.click(event),
      dblclick: (event) => this.doubleClick(event),
      keydown: (event) => this.key(event),
      beforeinput: (event) => originOf(event) === this.typedIn || this.snapshot(),
      input: (event) => this.input(originOf(event)),
    };
    for (const type of ["mousedown", "mouseup", "pointerup", "click", "dblclick"])
      addEventListener(type, (event) => this.swallow(event), true);
    for (const [type, listener] of Object.entries(listeners))
      addEventListener(type, (event) => event.isTrusted && listener(event), true);
    Reflect.get(window, "navigation")?.addEventListener("navigate", (/** @type {any} */ event) => this.travel(event));
  }

  snapshot() {
    const request = { selectors: [], attributes: [], storage: false, sought: null, interests: null, isThorough: false };
    collectClosedRoots();
    shadowRoots.clear();
    this.unsent = new Reader({ ...request, refresh: null, backdrop: null, patienceMs: 0 }).read();
    for (const field of document.querySelectorAll("input[type=password]")) this.secretFields.add(field);
  }

  /**
   * @param {object} deed
   * @param {Element} [element]
   */
  report(deed, element) {
    console.debug("elenchos:did", JSON.stringify({ deed, element: element && idOf(element), nodes: this.unsent }));
    [this.unsent, this.typedIn] = [undefined, null];
  }

  /** @param {Event} event */
  swallow(event) {
    if (!this.swallows || !event.isTrusted) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  }

  /** @param {PointerEvent} event */
  press(event) {
    const part = this.toolbar?.partAt(event);
    this.swallows = part !== undefined || this.isChecking || event.altKey;
    this.swallow(event);
    this.pressed = null;
    if (part === undefined) this.snapshot();
    if (part === undefined && this.swallows) this.checkOn(originOf(event));
    else if (part === undefined) this.pressed = { element: controlOf(event), x: event.clientX, y: event.clientY };
    else if (part === this.toolbar?.done) this.report({ kind: "done" });
    this.isChecking = part !== undefined && part === this.toolbar?.check && !this.isChecking;
    this.toolbar?.show(this.isChecking);
  }

  /** @param {MouseEvent} event */
  release(event) {
    if (!this.pressed) return;
    const { element, x, y } = this.pressed;
    this.pressed = null;
    const acted = element instanceof HTMLLabelElement ? (element.control ?? element) : element;
    if (fits(acted, SETS_ITSELF) || element === document.documentElement) return;
    if (Math.hypot(event.clientX - x, event.clientY - y) <= CLICK_TOLERANCE) {
      if (isEmptySpace(element)) return;
      return this.report({ kind: "click", isRight: event.button === 2, modifier: modifiersOf(event)[0] }, element);
    }
    const under = document.elementsFromPoint(event.clientX, event.clientY).find((it) => !element.contains(it));
    const isSelecting = event.type !== "drop" && (takesText(element) || String(getSelection()) !== "");
    if (under && !isSelecting) this.report({ kind: "drag", to: idOf(under) }, element);
  }

  /** @param {MouseEvent} event Only one that a key has caused is news. */
  click(event) {
    const element = controlOf(event);
    if (event.detail === 0 && element === focusedElement() && !fits(element, SETS_ITSELF))
      this.report({ kind: "click", isRight: false }, element);
  }

  /** @param {MouseEvent} event */
  doubleClick(event) {
    const element = controlOf(event);
    // Two quick clicks on a button are two clicks, and in a field they select a word.
    if (!CONTROL_KINDS.has(kindOf(element))) this.report({ kind: "doubleClick" }, element);
  }

  /** @param {KeyboardEvent} event */
  key(event) {
    this.swallows = false;
    const [element, { key }, modifiers] = [originOf(event), event, modifiersOf(event)];
    const isShortcut = (event.ctrlKey || event.metaKey) && key.length === 1;
    const hasLines = fits(element, "textarea") || (element instanceof HTMLElement && element.isContentEditable);
    const isEditing = takesText(element) && (EDITING_KEYS.test(key) || (hasLines && /^Arrow/.test(key)));
    if (!takesText(element) && element !== this.typedIn) this.snapshot();
    if (isEditing || !(isShortcut || NAMED_KEYS.test(key)) || (fits(element, SETS_ITSELF) && key !== "Tab")) return;
    if (key === "Enter" && fits(element, "a[href], button, summary, [type=submit]")) return;
    if (key === "F5" || (event.altKey && /^Arrow/.test(key)) || (isShortcut && /^[rltw]$/i.test(key))) return;
    const press = () => this.report({ kind: "press", key: key.length === 1 ? key.toUpperCase() : key, modifiers });
    // In a field of several lines, Enter is a part of the text unless the page takes it.
    if (key === "Enter" && hasLines) setTimeout(() => event.defaultPrevented && press());
    else press();
  }

  /** @param {Element} element */
  input(element) {
    if (element instanceof HTMLSelectElement)
      return this.report({ kind: "select", options: [...element.selectedOptions].map((it) => it.label) }, element);
    if (element instanceof HTMLInputElement && element.files)
      return this.report({ kind: "upload", paths: [...element.files].map((it) => it.name) }, element);
    if (element instanceof HTMLInputElement && fits(element, "[type=checkbox], [type=radio]"))
      return this.report({ kind: "tick", checked: element.checked }, element);
    this.report({ kind: "type", text: heldValue(element), isSecret: this.isSecret(element) }, element);
    this.typedIn = element;
  }

  /** @param {Element} field */
  isSecret(field) {
    return this.secretFields.has(field) || fits(field, "[type=password], [autocomplete*=password]");
  }

  /** @param {Element} element */
  checkOn(element) {
    if (element instanceof HTMLInputElement && fits(element, "[type=checkbox], [type=radio]"))
      return this.report({ kind: "check", checked: element.checked }, element);
    if (fits(element, "textarea, select, input:not([type=submit], [type=button])"))
      return this.isSecret(element) || this.report({ kind: "check", value: heldValue(element) }, element);
    const shown = element instanceof HTMLInputElement ? element.value : Reflect.get(element, "innerText");
    const [line] = String(shown ?? element.textContent)
      .trim()
      .split(/[\n\t]/);
    const text = line.length > LONGEST_CHECK ? line.slice(0, LONGEST_CHECK).replace(/\s+\S*$/, "") : line;
    if (text.trim()) this.report({ kind: "check", text: text.trim() }, element);
  }

  /** @param {{navigationType: string, userInitiated: boolean, destination: {index: number}}} event */
  travel({ navigationType, userInitiated, destination }) {
    if (navigationType !== "traverse" || !userInitiated || window !== window.top) return;
    this.snapshot();
    const here = Reflect.get(window, "navigation").currentEntry?.index ?? 0;
    this.report({ kind: "travel", isBack: destination.index < here });
  }
}

/** @param {Element} element It only holds other things, and nothing says that it can be clicked. */
function isEmptySpace(element) {
  const hasOwnText = childrenOf(element).some((it) => it instanceof Text && it.data.trim());
  const looksActive = CONTROL_KINDS.has(kindOf(element)) || getComputedStyle(element).cursor === "pointer";
  return !looksActive && !hasOwnText && element.childElementCount > 0 && !fits(element, "td, li, svg, [onclick]");
}

/** @param {Event} event */
function originOf(event) {
  return event.composedPath().find((it) => it instanceof Element) ?? document.documentElement;
}

/** @param {Event} event */
function controlOf(event) {
  const origin = originOf(event);
  return (
    lineage(origin).find((it) => CONTROL_KINDS.has(kindOf(it)) || (it instanceof HTMLLabelElement && it.control)) ??
    origin
  );
}

/** @param {MouseEvent | KeyboardEvent} event */
function modifiersOf(event) {
  return ["Control", "Meta", "Alt", "Shift"].filter((name) => event.getModifierState(name));
}

/** @type {Recorder | null} */
let recorder = null;

function beginRecording() {
  recorder ??= new Recorder();
  recorder.toolbar?.show(recorder.isChecking);
  return null;
}
