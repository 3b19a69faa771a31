// What is still to happen in the document, what has come and gone in it, and running its clock forward.

/** @typedef {{kind: string, id: number, delayMs: number, dueInMs: number}} ReportedChore */

/** What is further off than this does not keep a page from counting as calm. */
const SOON_MS = 2000;
const MOST_SKIPPED_TIMERS = 300;

/** What `pending.js` knows to be pending. A page could lie here, and only change the waiting. */
function pendingWork() {
  let answer = "";
  askPageWorld("pending", (event) => (answer = String(/** @type {CustomEvent} */ (event).detail)));
  const found = answer.matchAll(/(timer|interval|job|answer|stream):(\d{1,9}):(\d{1,9}):(\d{1,9})/g);
  /** @type {ReportedChore[]} */
  const chores = [...found].map(([, kind, id, delay, due]) => ({ kind, id: +id, delayMs: +delay, dueInMs: +due }));
  return {
    chores,
    isFrameRequested: answer.endsWith("true"),
    isRequestOpen: /open:[1-9]/.test(answer),
    failedAt: parseFloat(answer) || 0,
  };
}

/** Any chore that begins later has a greater id. */
function newestChoreId() {
  return Math.max(0, ...pendingWork().chores.map((chore) => chore.id));
}

/**
 * While a young page has a timer that may be what brings it to life: the nodes whose listeners would show that it is
 * alive already, each with whether those inside it count. Links, and forms that the browser sends, need none.
 * @param {number} id
 */
function possibleListeners(id) {
  const around = lineage(nodeOf(id));
  const isStarting =
    performance.now() < 10000 && pendingWork().chores.some((it) => it.kind === "timer" && it.delayMs <= 3000);
  if (!isStarting || around.some((it) => fits(it, "a[href], summary, form[action^='/'], form[method=post i]")))
    return { ok: [] };
  const isField = around.some((it) => fits(it, "input, select, textarea, label"));
  const whole = isField && (around.find((it) => it.localName === "form") ?? document.body);
  return { ok: [...around, document].map((node) => [idOf(node), node === whole]) };
}

/** @param {Animation} animation */
function remainingMs(animation) {
  const [end, time] = [Number(animation.effect?.getComputedTiming().endTime), Number(animation.currentTime)];
  const remaining = animation.playbackRate < 0 ? time : end - time;
  return animation.playState === "running" && isFinite(remaining) ? Math.max(0, remaining) : 0;
}

/** @param {Animation} animation */
function keyframesOf(animation) {
  return animation.effect instanceof KeyframeEffect ? animation.effect.getKeyframes() : [];
}

/**
 * @param {Animation} animation
 * @param {RegExp} properties
 */
function animates(animation, properties) {
  return keyframesOf(animation).some((frame) => Object.keys(frame).some((property) => properties.test(property)));
}

const MOVING_PROPERTIES = /^(transform|translate|scale|left|top|right|bottom|inset|margin|(max)?(width|height)|grid)/i;
const REVEALING_PROPERTIES = /^(opacity|visibility|display|clipPath|filter)$/;

function allAnimations() {
  return [document, ...shadowRoots].flatMap((root) => root.getAnimations());
}

/** @param {Animation} animation */
function isRevealing(animation) {
  return animates(animation, REVEALING_PROPERTIES) || animates(animation, MOVING_PROPERTIES);
}

/** The elements that are in the last second of fading out. */
function leavingElements() {
  const isLeaving = (/** @type {Animation} */ animation) => {
    const { delay = 0, progress, direction } = animation.effect?.getComputedTiming() ?? {};
    const frames = keyframesOf(animation).filter((frame) => frame.opacity !== undefined);
    const isGone = (/** @type {ComputedKeyframe | undefined} */ frame) => Number(frame?.opacity ?? 1) < FAINTEST;
    const fadesFrom = frames.findLast((frame) => !isGone(frame))?.computedOffset ?? 0;
    const isForward = animation.playbackRate > 0 && direction === "normal";
    const hasBegun = Number(animation.currentTime) >= delay && (progress ?? 0) >= fadesFrom;
    return isForward && hasBegun && isGone(frames.at(-1)) && frames.at(-1)?.computedOffset === 1;
  };
  const ending = allAnimations().filter((it) => remainingMs(it) > 0 && remainingMs(it) <= 1000 && isLeaving(it));
  const effects = ending.map((it) => /** @type {KeyframeEffect} */ (it.effect));
  return new Set(effects.filter((effect) => !effect.pseudoElement).map((effect) => effect.target));
}

/**
 * @param {string | null} refreshHeader
 * @param {boolean} isRedrawing A script changes the page in every frame.
 * @returns {ReportedChore[]}
 */
function allChores(refreshHeader, isRedrawing) {
  const { chores } = pendingWork();
  for (const animation of allAnimations()) {
    const left = Math.ceil(remainingMs(animation));
    const isOfStyle = animation instanceof CSSAnimation || animation instanceof CSSTransition;
    const kind = isRevealing(animation) || !isOfStyle ? "animation" : "ornament";
    if (left > 0) chores.push({ kind, id: 0, delayMs: left, dueInMs: left });
  }
  if (isRedrawing) chores.push({ kind: "frames", id: 0, delayMs: 0, dueInMs: 0 });
  const refresh = document.querySelector("meta[http-equiv=refresh i]:not(noscript *)")?.getAttribute("content");
  const delayMs = Math.round(1000 * parseFloat(refresh ?? refreshHeader ?? ""));
  if (delayMs >= 0 && delayMs < 1e9) chores.push({ kind: "refresh", id: 0, delayMs, dueInMs: 0 });
  return chores;
}

/** Whether nothing is about to change the document, and a change would be noticed. */
function isCalm() {
  const { chores, isFrameRequested } = pendingWork();
  const isDue = isFrameRequested || chores.some((chore) => chore.dueInMs <= SOON_MS);
  return shadowRoots.size === 0 && !isDue && !allAnimations().some(isRevealing);
}

/**
 * Runs the timers and animations of the next stretch of time, each timer in a task of its own.
 * @param {number} spanMs
 */
async function skipTime(spanMs) {
  for (const animation of allAnimations().filter((it) => remainingMs(it) > 0)) {
    if (remainingMs(animation) <= spanMs) animation.finish();
    else animation.currentTime = Number(animation.currentTime) + spanMs * Math.sign(animation.playbackRate);
  }
  let [left, count] = [spanMs, 0];
  do {
    const limit = left;
    left = 0;
    askPageWorld("skip", (event) => (left = Number(/** @type {CustomEvent} */ (event).detail)), limit);
    await nextTask();
  } while (left > 0 && ++count < MOST_SKIPPED_TIMERS);
  return null;
}

/** @returns {object[]} `Flash` in `view/page.rs`. */
function reportedFlashes() {
  if (typeof flashLog === "undefined") return [];
  const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  const loading = { startTime: 0, duration: navigation?.loadEventEnd || performance.now() };
  let spans = "";
  askPageWorld("spans", (event) => (spans = String(/** @type {CustomEvent} */ (event).detail)));
  const fetches = [...spans.matchAll(/([\d.]+),([\d.]+)/g)].map(([, from, to]) => ({
    startTime: +from,
    duration: +to - +from,
  }));
  const requests = [loading, ...fetches, ...flashLog.requests].sort((a, b) => a.startTime - b.startTime);
  const { failedAt } = pendingWork();
  return flashLog.flashes.map(({ number, holder, text, from, to, isNative }) => {
    const end = to ?? performance.now();
    let [calmMs, at] = [0, from];
    for (const { startTime, duration } of requests.filter((it) => it.startTime < end)) {
      calmMs += Math.max(0, startTime - at);
      at = Math.max(at, startTime + duration);
    }
    const around = to === undefined ? [] : lineage(holder);
    return {
      id: number,
      text,
      isGone: to !== undefined,
      isNative: isNative ?? false,
      calmMs: Math.round(calmMs + Math.max(0, end - at)),
      metRequest: at > from,
      followsInput: flashLog.hasHadInput,
      followsFailure: failedAt > 0 && from >= failedAt,
      within: around.map(idOf),
      kinds: around.map(kindOf).filter((kind) => kind !== "generic"),
    };
  });
}

/** @param {boolean} isPaused What our own scrolling makes the page show is not the action's doing. */
function pauseFlashes(isPaused) {
  if (typeof flashLog !== "undefined") flashLog.isPaused = isPaused;
}
