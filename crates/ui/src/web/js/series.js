// Which records of a very long table or list can be left unread. See `Interests` in `driver/interests.rs`.

/**
 * What a test asks about. Each list holds the words of one text, in capitals.
 * @typedef {string[][]} Interests
 */

/** A series with fewer records is read whole. */
const LONG_SERIES = 300;
/** These are always read, with the last one: they show how the others are laid out, and fill a page's outline. */
const FIRST_RECORDS = 50;
/** What these show is not in their markup. */
const OPAQUE_TAGS = /^(canvas|iframe|frame|object|embed|video|slot|use)$|-/;
/** What `signs_of_work` in `condition.rs` may take for a sign that the page is busy. */
const BUSY_WORDS = /\p{L}ing\b[^.…]{0,60}(\.\.\.|…)|loading|please\s+wait/iu;

/** @typedef {{letters: string, build: string, elements: Element[], isAlwaysRead: boolean}} Summary */
/** @type {WeakMap<Node, Summary>} */
const summaries = new WeakMap();
let hasSummaries = false;

/** @param {MutationRecord[]} records */
function forgetSummaries(records) {
  for (const { target } of hasSummaries ? records : []) lineage(target).forEach((it) => summaries.delete(it));
}

/** @param {string} text */
function lettersOf(text) {
  return text
    .normalize("NFKD")
    .toUpperCase()
    .replace(/[^A-Z0-9]+/g, "");
}

/** @param {Element} record */
function summaryOf(record) {
  let summary = summaries.get(record);
  if (summary) return summary;
  const [markup, elements] = [record.outerHTML, [record, ...record.querySelectorAll("*")]];
  const marks = markup.match(/<[a-z]+| (?:role|type|class|style|aria-live|aria-busy)="[^"]*/g) ?? [];
  const texts = markup.replace(/<[^>]*>/g, " ");
  summary = {
    letters: lettersOf(`${record.textContent}${markup}`),
    build: marks.join("").replace(/\d+/g, ""),
    elements,
    // A form's fields shadow its properties by name.
    isAlwaysRead: elements.some((it) => OPAQUE_TAGS.test(String(it.localName))) || BUSY_WORDS.test(texts),
  };
  summaries.set(record, summary);
  hasSummaries = true;
  return summary;
}

/**
 * The letters of all the text that style sheets can add. Null if one of them cannot be read.
 * @param {Iterable<CSSStyleSheet>} sheets
 * @returns {string | null}
 */
function generatedLetters(sheets) {
  let letters = "";
  try {
    for (const rule of [...sheets].flatMap((sheet) => [...sheet.cssRules])) {
      const imported = rule instanceof CSSImportRule && rule.styleSheet ? generatedLetters([rule.styleSheet]) : "";
      if (imported === null) return null;
      const values = rule.cssText.match(/(?<![\w-])(?:content|quotes|list-style-type|--[\w-]+): *[^;]*/g) ?? [];
      const texts = values.filter((value) => !value.includes("url(")).flatMap((value) => value.match(/"[^"]*"/g) ?? []);
      letters += imported + lettersOf(texts.join("")) + (values.some((it) => it.includes("counter")) ? "#" : "");
    }
  } catch {
    return null;
  }
  return letters;
}

/**
 * The children of an element, if they are a long series of records that is in no record itself.
 * @param {Element} holder
 */
function longSeries(holder) {
  if (!(holder.childElementCount >= LONG_SERIES) || holder.getRootNode() !== document || shadowOf(holder)) return null;
  const isRecord = (/** @type {Element} */ it) => /^(row|item|article)$/.test(kindOf(it));
  const records = [...holder.children];
  const isCounted = holder.closest("[aria-rowcount]") || records[0].hasAttribute("aria-setsize");
  const isEditable = holder instanceof HTMLElement && holder.isContentEditable;
  return !isCounted && !isEditable && records.every(isRecord) && !lineage(holder).some(isRecord) ? records : null;
}

/**
 * Whether all of a record is drawn within its own box, so that it neither covers another nor lies over the page.
 * @param {Element[]} elements The record, and then all that is in it.
 * @param {Area} box
 */
function keepsToItsBox(elements, box) {
  return elements.every((element, at) => {
    if (shadowOf(element)) return false;
    if (at === 0) return true;
    const { top, bottom, left, right } = Element.prototype.getBoundingClientRect.call(element);
    const isInside = top >= box.top - 4 && bottom <= box.bottom + 4 && left >= box.left - 4 && right <= box.right + 4;
    return isInside || (top === bottom && left === right);
  });
}

/**
 * The children of `holder` that cannot bear on any of the interests.
 * @param {Element} holder
 * @param {Interests} interests
 * @param {boolean} isThorough The text in pictures counts too.
 * @returns {Set<Node> | null}
 */
function recordsOfNoInterest(holder, interests, isThorough) {
  const records = window === top && longSeries(holder);
  const generated = records ? generatedLetters([...document.styleSheets, ...document.adoptedStyleSheets]) : null;
  if (!records || generated === null) return null;
  const isGenerated = (/** @type {string} */ word) =>
    generated.includes(word) || (generated.includes("#") && /\d/.test(word));
  const sought = interests.map((words) => words.filter((word) => !isGenerated(word)));
  const all = records.map(summaryOf);
  const letters = all.map((it) => it.letters);
  const kept = new Set(records.slice(0, FIRST_RECORDS).concat(records.slice(-1)));
  const indices = new Map(records.map((record, at) => [record, at]));
  const indexOf = (/** @type {Node | null} */ node) =>
    indices.get(lineage(node).find((it) => indices.has(it)) ?? holder);

  for (const field of holder.querySelectorAll("input, textarea"))
    letters[indexOf(field) ?? 0] += lettersOf(String(Reflect.get(field, "value")));
  const animated = document
    .getAnimations()
    .map((it) => (it.effect instanceof KeyframeEffect ? it.effect.target : null));
  const pictures = isThorough ? holder.querySelectorAll("img") : [];
  for (const node of [focusedElement(), ...animated, ...pictures]) kept.add(records[indexOf(node) ?? 0]);

  // A text may run on from one record into the next.
  const holds = (/** @type {number} */ at, /** @type {string[]} */ words) =>
    words.every((word) => letters[at].includes(word) || letters[at + 1]?.includes(word));
  const boxes = records.map((record) => record.getBoundingClientRect());
  /** @type {Area[]} */
  const wanted = [];
  for (let at = 0; at < records.length; at++) {
    if (!sought.some((words) => holds(at, words))) continue;
    if (wanted.push(boxes[at]) > LONG_SERIES) return null;
    kept.add(records[at]).add(records[at + 1]);
  }
  /** @type {Map<string, number>} Two of each build are read, so that what is ambiguous or unusual stays so. */
  const builds = new Map();
  const isUnusual = (/** @type {string} */ build) => {
    const seen = builds.get(build) ?? 0;
    builds.set(build, seen + 1);
    return seen < 2;
  };
  const touches = (/** @type {Area} */ box) =>
    wanted.some((it) => it.top < box.bottom - 1 && box.top < it.bottom - 1 && hasRoom(overlap(it, box)));
  const isNeeded = (/** @type {Element} */ record, /** @type {number} */ at) =>
    (hasRoom(boxes[at]) && isUnusual(all[at].build)) ||
    kept.has(record) ||
    all[at].isAlwaysRead ||
    touches(boxes[at]) ||
    !keepsToItsBox(all[at].elements, boxes[at]);
  return new Set(records.filter((record, at) => !isNeeded(record, at)));
}

/**
 * The children of `holder` that are too far from the window to be in a screenshot.
 * @param {Element} holder
 * @returns {Set<Node> | null}
 */
function recordsOutOfSight(holder) {
  const isFarOff = (/** @type {Element} */ record) => {
    const box = record.getBoundingClientRect();
    const isOff = box.bottom < -innerHeight || box.top > 2 * innerHeight;
    return isOff && keepsToItsBox(summaryOf(record).elements, box);
  };
  const records = longSeries(holder);
  return records && new Set(records.filter(isFarOff));
}
