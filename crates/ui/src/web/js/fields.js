// Gets fields ready for keys, and sets those that have none. The functions answer as those of `aim.js` do.

/** Fields that are filled through a widget of the browser's, not by typing. */
const PICKER_TYPES = new Set(["date", "datetime-local", "month", "week", "time", "color", "range"]);

const NO_FOCUS = { blocked: "it does not take the focus" };

/** @param {Element | null} element */
function takesText(element) {
  if (element instanceof HTMLInputElement) return !KIND_BY_INPUT_TYPE.has(element.type);
  if (!(element instanceof HTMLElement)) return false;
  return (
    element.isContentEditable ||
    fits(element, "textarea, [role=spinbutton], [role=textbox]") ||
    ("editContext" in element && element.editContext !== null)
  );
}

/**
 * Makes sure that typing will go to the field, and may select what a plain one holds. A click may
 * rightly hand the focus to an editor that it opened.
 * @param {number} id
 * @param {boolean} selectsAll
 */
function prepareTyping(id, selectsAll) {
  const [node, focused] = [nodeOf(id), focusedElement()];
  const isWanted = (focused && !ids.has(focused)) || lineage(focused).some((each) => each === node);
  if (!focused || !takesText(focused) || !isWanted) return NO_FOCUS;
  const face = lineage(focused).find((it) => fieldsByFace.get(it) === focused && !fits(focused, "input"));
  const isPlain = !face && (focused instanceof HTMLInputElement || focused instanceof HTMLTextAreaElement);
  if (isPlain && selectsAll) focused.select();
  const isCode = face !== undefined || (!isPlain && isMonospaced(focused));
  return { ok: { isEmpty: isPlain && focused.value === "", isPlain, isCode } };
}

/**
 * What a plain field holds, if it still has the focus and is no secret.
 * @param {number} id
 */
function typedValue(id) {
  const field = focusedElement();
  return {
    ok: field && field === nodeOf(id) && fits(field, "input:not([type=password]), textarea") ? heldValue(field) : null,
  };
}

/**
 * Offers a text to the focused field as a paste would, and answers whether the page has taken it or turned it away.
 * The system's clipboard is the user's own, and other tests share it, so it is left alone.
 * @param {string} text
 */
function offerPaste(text) {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  const event = new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true, composed: true });
  return focusedElement()?.dispatchEvent(event) === false;
}

/**
 * Where a text stands in another, as a whole word if it does.
 * @param {string} whole
 * @param {string} text
 */
function indexOfPassage(whole, text) {
  const escaped = text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/\s/g, "\\s");
  const asWord = whole.search(new RegExp(`(?<![\\p{L}\\p{N}])${escaped}(?![\\p{L}\\p{N}])`, "u"));
  return asWord >= 0 ? asWord : whole.search(new RegExp(escaped, "u"));
}

/**
 * Selects a text. In an editor that draws its own selection, it answers the two points to drag between instead.
 * @param {number} id
 * @param {string} text
 */
async function selectPassage(id, text) {
  const [holder, field] = [nodeOf(id), fieldOf(id)];
  if (!(holder instanceof Element && field instanceof HTMLElement)) return GONE;
  const lack = { blocked: "the text is not drawn in it" };
  if (holder instanceof HTMLInputElement || holder instanceof HTMLTextAreaElement) {
    const start = indexOfPassage(holder.value, text);
    if (start < 0 || holder.selectionStart === null) return lack;
    holder.focus();
    holder.setSelectionRange(start, start + text.length);
    return { ok: null };
  }
  const pieces = holder === field ? textsIn(holder) : drawnPieces(holder, field).map((piece) => piece.text);
  const start = indexOfPassage(pieces.map((piece) => piece.data).join(""), text);
  if (start < 0) return lack;
  /** @type {(offset: number, isEnd: boolean) => [Text, number]} */
  const placeOf = (offset, isEnd) => {
    let at = 0;
    while (offset - Number(isEnd) >= pieces[at].length) offset -= pieces[at++].length;
    return [pieces[at], offset];
  };
  const [[first, from], [last, to]] = [placeOf(start, false), placeOf(start + text.length, true)];
  if (holder !== field) {
    const [[a], [b]] = [rectsOfText(first, from, from + 1), rectsOfText(last, to - 1, to)];
    return a && b
      ? {
          ok: [
            { x: a.left + 1, y: a.top + a.height / 2 },
            { x: b.right - 1, y: b.top + b.height / 2 },
          ],
        }
      : lack;
  }
  if (field.isContentEditable) field.focus();
  // An editor puts its own selection back when it gets the focus.
  await nextFrame().then(nextFrame);
  getSelection()?.setBaseAndExtent(first, from, last, to);
  await nextFrame();
  return { ok: null };
}

/**
 * @param {Node} node
 * @returns {Text[]}
 */
function textsIn(node) {
  return node instanceof Text ? [node] : node instanceof Element ? childrenOf(node).flatMap(textsIn) : [];
}

/** @param {number} id */
function giveFocus(id) {
  const element = fieldOf(id);
  if (!(element instanceof HTMLElement || element instanceof SVGElement)) return GONE;
  element.focus();
  return lineage(focusedElement()).includes(element) ? { ok: null } : NO_FOCUS;
}

/** @param {Element} field */
function announceChange(field) {
  field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
}

/**
 * A date in the form that the field shows, as the field's value has it.
 * @param {string} type
 * @param {string} text
 */
function pickerValue(type, text) {
  const numbers = /^(\d\d?)[./-](\d\d?)[./-](\d{4})$/.exec(text);
  if (type !== "date" || !numbers) return text;
  const order = new Intl.DateTimeFormat().formatToParts().map((part) => part.type);
  const [month, day] =
    order.indexOf("month") < order.indexOf("day") ? [numbers[1], numbers[2]] : [numbers[2], numbers[1]];
  return `${numbers[3]}-${month.padStart(2, "0")}-${day.padStart(2, "0")}`;
}

/**
 * Sets a date or a colour, whose keys differ by locale. Answers false for a field that is typed into.
 * @param {number} id
 * @param {string} text
 */
function setPicker(id, text) {
  const field = fieldOf(id);
  if (!(field instanceof HTMLInputElement) || !PICKER_TYPES.has(field.type)) return { ok: false };
  const [before, value] = [field.value, pickerValue(field.type, text)];
  field.focus();
  field.value = value;
  if (field.value.toLowerCase() !== value.toLowerCase()) {
    field.value = before;
    return { blocked: `a ${field.type} field does not take "${text}"` };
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
