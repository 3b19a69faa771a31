// Scrolls through lists that draw only some rows, and through parts that are built when they are reached.

/** @typedef {{scroller: Element, region: Element, home: number, height: number, stops: number[], isWindowed: boolean}} Leg */

const FEWEST_ROWS = 5;
const MOST_PLACEHOLDERS = 20;
const OPEN_POPUP = "[aria-expanded=true]:is([aria-haspopup], [role=combobox]), :modal, [aria-modal=true]";

/**
 * Those that the last reading found to hold more than they show.
 * @type {Element[]}
 */
let overflowing = [];
/**
 * The height at which a scroller was found to have nothing more to build.
 * @type {WeakMap<Element, number>}
 */
const builtHeights = new WeakMap();
/** @type {{waiting: Leg[], begun: Leg[]} | null} */
let sweep = null;

/** @param {Element} region */
function rowsIn(region) {
  const isSeries = (/** @type {Element} */ holder) => {
    if (holder.childElementCount < FEWEST_ROWS || holder instanceof HTMLFormElement) return false;
    const [, a, b, c] = holder.children;
    return a.localName === b.localName && b.localName === c.localName && !fits(a, "p, option, script, h2, h3, svg *");
  };
  const holders = [region, ...region.querySelectorAll("*")].filter(isSeries);
  return holders.slice(0, 50).flatMap((holder) => [holder.children[1], holder.children[holder.childElementCount - 2]]);
}

/**
 * @param {Element} scroller
 * @param {Element | null} within
 * @returns {Leg[]} None if nothing in it looks as if it were still to be built.
 */
function legOf(scroller, within) {
  const isPage = scroller === document.scrollingElement;
  const region = !within || within.contains(scroller) ? scroller : scroller.contains(within) ? within : null;
  const [home, height] = [scroller.scrollTop, scroller.clientHeight];
  const end = scroller.scrollHeight - height;
  if (!region || end < 8 || height < 40 || builtHeights.get(scroller) === scroller.scrollHeight) return [];
  const top = isPage ? 0 : scroller.getBoundingClientRect().top;
  const { top: from, bottom: to } = region.getBoundingClientRect();
  if (region !== scroller && from >= top && to <= top + height) return [];
  const empties = [...region.querySelectorAll(":is(div, section, ul):empty")].filter(
    (it) => it.getClientRects().length > 0 && (it.clientHeight >= 40 || it.id !== ""),
  );
  const places = empties.map((it) => it.getBoundingClientRect().top - top).filter((place) => place > height);
  if (places.length === 0 && rowsIn(region).length === 0) return [];
  const stops = new Set(places.map((place) => Math.floor((home + place) / (height / 2) - 1) * (height / 2)));
  const last = home >= end - 1 ? 0 : end;
  return [
    {
      scroller,
      region,
      home,
      height: scroller.scrollHeight,
      stops: [...[...stops].slice(0, MOST_PLACEHOLDERS), last],
      isWindowed: false,
    },
  ];
}

/** @param {Element | null} within */
function planSweep(within) {
  // Scrolling the page would close what is open over it.
  const hasPopup = document.querySelector(OPEN_POPUP) !== null;
  const isFloating = (/** @type {Element} */ it) => lineage(it).some((each) => isOutOfFlow(getComputedStyle(each)));
  const scrollers = [...overflowing, document.scrollingElement ?? document.documentElement];
  return scrollers.filter((it) => !hasPopup || isFloating(it)).flatMap((scroller) => legOf(scroller, within));
}

/**
 * Answers whether the page did anything about it.
 * @param {Leg} leg
 * @param {number} top
 */
async function scrollLeg({ scroller, region }, top) {
  const before = newestChoreId();
  let hasChanged = false;
  const observer = new MutationObserver(() => (hasChanged = true));
  observer.observe(region, { subtree: true, childList: true, characterData: true });
  mutationsAtPicture = -1;
  scroller.scrollTo({ top, behavior: "instant" });
  await nextFrame();
  await nextFrame();
  const isThinking = () => pendingWork().chores.some((it) => it.id > before && it.delayMs <= SOON_MS);
  for (const began = performance.now(); !hasChanged && isThinking() && performance.now() - began < SOON_MS;)
    await nextFrame();
  observer.disconnect();
  return hasChanged || pendingWork().isRequestOpen;
}

/**
 * Goes on to the next place at which the page may show more, and answers false once there is none.
 * @param {number | null} id Of the part that matters.
 */
async function sweepOn(id) {
  const within = id === null ? null : nodeOf(id);
  sweep ??= { waiting: planSweep(within instanceof Element ? within : null), begun: [] };
  for (let leg; (leg = sweep.waiting[0]);) {
    pauseFlashes(true);
    if (!sweep.begun.includes(leg)) sweep.begun.push(leg);
    const { scroller, stops } = leg;
    const [at, end] = [scroller.scrollTop, scroller.scrollHeight - scroller.clientHeight];
    const goesOn = at < end - 1 && (leg.isWindowed || leg.home < end - 1);
    const next = stops.shift() ?? (goesOn ? (leg.isWindowed ? at + 0.9 * scroller.clientHeight : end) : null);
    if (next === null) {
      if (!leg.isWindowed && scroller.scrollHeight === leg.height) builtHeights.set(scroller, leg.height);
      sweep.waiting.shift();
      continue;
    }
    const rows = leg.isWindowed ? [] : rowsIn(leg.region).map((row) => ({ row, text: row.textContent }));
    const hasReacted = await scrollLeg(leg, next);
    if (rows.some(({ row, text }) => !row.isConnected || row.textContent !== text)) {
      Object.assign(leg, { isWindowed: true, stops: [0] });
    } else if (scroller.scrollTop === at && stops.length === 0 && next > at) {
      // It does not let itself be scrolled.
      sweep.waiting.shift();
    }
    if (hasReacted || leg.isWindowed) return true;
  }
  return false;
}

/** @param {boolean} stays Whether to stay where the sweep has got to. */
async function endSweep(stays) {
  const legs = stays ? [] : (sweep?.begun ?? []);
  sweep = null;
  for (const { scroller, home } of legs) scroller.scrollTo({ top: home, behavior: "instant" });
  if (legs.length > 0) await nextFrame().then(nextFrame);
  pauseFlashes(false);
  return null;
}
