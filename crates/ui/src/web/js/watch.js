// Waits for the right moment, and then reads the document and what is about to happen in it.

/** A page that never stops changing is read after this many frames all the same. */
const MOST_FRAMES = 4;

let mutations = 0;
let mutatedAt = 0;
let mutationsAtLastRead = -1;
let mutationsAtPicture = -1;
/** @type {(() => void) | null} */
let onMutation = null;

new MutationObserver((records) => {
  mutations++;
  mutatedAt = performance.now();
  forgetSummaries(records);
  onMutation?.();
}).observe(document, { subtree: true, childList: true, attributes: true, characterData: true });

/**
 * Some changes, such as a checkbox's state or a style's effect, cause no mutation; hence the limit.
 * @param {number} limitMs
 */
function nextMutation(limitMs) {
  return new Promise((resolve) => {
    onMutation = () => resolve(null);
    setTimeout(resolve, limitMs);
  });
}

function isLoading() {
  const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  return (
    document.readyState === "loading" ||
    (document.readyState === "interactive" && navigation?.domContentLoadedEventEnd === 0)
  );
}

/** Whether the document is as it was last read, and will stay so. */
function isStill() {
  return mutations === mutationsAtLastRead && isCalm();
}

/**
 * Whether nothing in the document could change it within `spanMs`, and nothing has for `quietMs`.
 * @param {{quietMs: number, spanMs: number}} spans
 */
function isInert({ quietMs, spanMs }) {
  let answer = "";
  askPageWorld("activity", (event) => (answer = String(/** @type {CustomEvent} */ (event).detail)));
  const [quietForMs, dueInMs] = answer.split(" ").map(Number);
  const holdsMore = [document, ...shadowRoots].some((root) =>
    root.querySelector("video, audio, animate, animateMotion, animateTransform, set, meta[http-equiv=refresh i]"),
  );
  const moves = allAnimations().some((it) => it.playState === "running");
  const isQuiet = Math.min(quietForMs, performance.now() - mutatedAt) >= quietMs && dueInMs > spanMs;
  return isQuiet && !holdsMore && !moves && document.readyState === "complete" && window.length === 0;
}

/** Whether a screenshot that is begun now is likely to be still true after the next read. */
function beginPicture() {
  mutationsAtPicture = mutations;
  return !isLoading() && isCalm() && !document.querySelector("iframe, frame, object, embed");
}

function isAsPictured() {
  return mutations === mutationsAtPicture && isStill();
}

/** @param {() => Storage} area A sandboxed frame throws when asked for its storage. */
function storageEntries(area) {
  try {
    const storage = area();
    const keys = Array.from({ length: storage.length }, (_, index) => storage.key(index) ?? "");
    return keys.map((key) => [key, storage.getItem(key) ?? ""]);
  } catch {
    return null;
  }
}

/**
 * @param {ReadRequest} request
 * @returns {Promise<object>} One of the forms of `Answer` in `read.rs`.
 */
async function read(request) {
  for (const selector of request.selectors) {
    try {
      document.createDocumentFragment().querySelector(selector);
    } catch {
      return { badSelector: selector };
    }
  }
  if (isLoading()) {
    await new Promise((resolve) => {
      addEventListener("DOMContentLoaded", resolve, { once: true });
      setTimeout(resolve, 100);
    });
  }
  if (mutations === mutationsAtLastRead && request.patienceMs > 0) await nextMutation(request.patienceMs);
  let isRedrawing = true;
  for (let frames = 0; frames < MOST_FRAMES; frames++) {
    const before = mutations;
    await nextFrame();
    const { isFrameRequested } = pendingWork();
    isRedrawing &&= before !== mutations && isFrameRequested;
    // Libraries let a frame or two pass before they fade something in.
    if (before === mutations && !isFrameRequested) break;
  }
  if (isLoading() || !document.documentElement) return { loading: null };
  mutationsAtLastRead = mutations;

  collectClosedRoots();
  shadowRoots.clear();
  const reader = new Reader(request);
  const nodes = reader.read();
  overflowing = reader.overflowing;
  if (reader.unrevealed) {
    scrolledTo.add(reader.unrevealed);
    mutationsAtPicture = -1;
    bringIntoView(reader.unrevealed, "center");
    await nextFrame();
    return read({ ...request, patienceMs: 0 });
  }
  const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  const page = {
    url: location.href,
    title: document.title,
    httpStatus: navigation?.responseStatus ?? 0,
    errorOverlay: errorOverlay(),
    nodes,
    lightness: backgroundLightness(reader.painting),
    language: document.documentElement.lang,
    window: rectOf(viewportArea()),
    chores: allChores(request.refresh, isRedrawing),
    flashes: reportedFlashes(),
    focusTakesText: takesText(focusedElement()),
    possibleHosts: reader.possibleHosts,
    localStorage: request.storage ? storageEntries(() => localStorage) : null,
    sessionStorage: request.storage ? storageEntries(() => sessionStorage) : null,
  };
  return { page };
}
