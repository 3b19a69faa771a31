// Waits for the right moment, and then reads the document and what is about to happen in it.

/** A page that never stops changing is read after this many frames all the same. */
const MOST_FRAMES = 4;

let mutations = 0;
let mutationsAtLastRead = -1;
let mutationsAtPicture = -1;
/** @type {(() => void) | null} */
let onMutation = null;

new MutationObserver(() => {
  mutations++;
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

/** What `pending.js` knows to be pending. A page could lie here, and only change the waiting. */
function pendingWork() {
  let answer = "";
  askPageWorld("pending", (event) => (answer = String(/** @type {CustomEvent} */ (event).detail)));
  return answer;
}

/** @returns {{delayMs: number, dueInMs: number}[]} */
function pendingTimers() {
  const timers = [...pendingWork().matchAll(/(\d{1,6}):(\d{1,6})/g)];
  return timers.map(([, delay, dueIn]) => ({ delayMs: Number(delay), dueInMs: Number(dueIn) }));
}

/** @param {Animation} animation */
function remainingMs(animation) {
  const remaining = Number(animation.effect?.getComputedTiming().endTime) - Number(animation.currentTime);
  return animation.playState === "running" && isFinite(remaining) ? Math.max(0, remaining) : 0;
}

/**
 * @param {Animation} animation
 * @param {RegExp} properties
 */
function animates(animation, properties) {
  const frames = animation.effect instanceof KeyframeEffect ? animation.effect.getKeyframes() : [];
  return frames.some((frame) => Object.keys(frame).some((property) => properties.test(property)));
}

const MOVING_PROPERTIES = /^(transform|translate|scale|left|top|right|bottom|inset|margin|(max)?(width|height)|grid)/i;
const REVEALING_PROPERTIES = /^(opacity|visibility|display|clipPath|filter)$/;

function revealingAnimations() {
  const animations = [document, ...shadowRoots].flatMap((root) => root.getAnimations());
  return animations.filter((it) => animates(it, REVEALING_PROPERTIES) || animates(it, MOVING_PROPERTIES));
}

/** Whether nothing is about to change the document, and a change would be noticed. */
function isCalm() {
  return shadowRoots.size === 0 && pendingWork() === "nothing" && revealingAnimations().length === 0;
}

/** Whether the document is as it was last read, and will stay so. */
function isStill() {
  return mutations === mutationsAtLastRead && isCalm();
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
  for (let frames = 0; frames < MOST_FRAMES; frames++) {
    const before = mutations;
    await nextFrame();
    // Libraries let a frame or two pass before they fade something in.
    if (before === mutations && !pendingWork().endsWith("frame")) break;
  }
  if (isLoading() || !document.documentElement) return { loading: null };
  mutationsAtLastRead = mutations;

  collectClosedRoots();
  shadowRoots.clear();
  const reader = new Reader(request);
  const nodes = reader.read();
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
    timers: pendingTimers(),
    animationsMs: revealingAnimations()
      .map((animation) => Math.round(remainingMs(animation)))
      .filter(Boolean),
    localStorage: request.storage ? storageEntries(() => localStorage) : null,
    sessionStorage: request.storage ? storageEntries(() => sessionStorage) : null,
  };
  return { page };
}
