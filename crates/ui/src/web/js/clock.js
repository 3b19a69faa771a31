// Runs in the page's own world. It lets a test set the page's clock, and run it forward through the page's timers.
(() => {
  const [setTimer, clearTimer, announce, Answer, report] = [
    setTimeout,
    clearTimeout,
    dispatchEvent,
    CustomEvent,
    reportError,
  ];
  const realNow = performance.now.bind(performance);
  let [shiftMs, advancedMs, isMoved] = [0, 0, false];
  const now = () => realNow() + advancedMs;

  /** @type {Map<number, {dueAt: number, period: number | null, run: () => void}>} */
  const timers = new Map();
  let lastSignalId = 0;
  /** @type {(repeats: boolean) => ProxyHandler<any>} */
  const noting = (repeats) => ({
    apply(original, self, values) {
      const [callback, wanted, ...rest] = values;
      if (typeof callback !== "function") return Reflect.apply(original, self, values);
      const delay = Math.max(repeats ? 4 : 0, Number(wanted) || 0);
      const run = () => {
        if (repeats) timer.dueAt = now() + delay;
        else if (timers.delete(id)) clearTimer(id);
        Reflect.apply(callback, window, rest);
      };
      const timer = { dueAt: now() + delay, period: repeats ? delay : null, run };
      const id = Reflect.apply(original, self, [run, wanted]);
      timers.set(id, timer);
      return id;
    },
  });
  /** @type {ProxyHandler<any>} */
  const forgetting = {
    apply: (original, self, values) => (timers.delete(Number(values[0])), Reflect.apply(original, self, values)),
  };
  window.setTimeout = new Proxy(setTimeout, noting(false));
  window.setInterval = new Proxy(setInterval, noting(true));
  window.clearTimeout = new Proxy(clearTimeout, forgetting);
  window.clearInterval = new Proxy(clearInterval, forgetting);

  // The browser's own timeout would not hear the clock being run forward.
  AbortSignal.timeout = new Proxy(AbortSignal.timeout, {
    apply(original, self, values) {
      const [real, early] = [Reflect.apply(original, self, values), new AbortController()];
      const id = --lastSignalId;
      const run = () => (timers.delete(id), early.abort(new DOMException("signal timed out", "TimeoutError")));
      timers.set(id, { dueAt: now() + Number(values[0]), period: null, run });
      real.addEventListener("abort", run);
      return early.signal;
    },
  });

  const shift = (/** @type {number} */ ms) => {
    shiftMs += ms;
    if (isMoved) return;
    isMoved = true;
    const [RealDate, dateNow, pageNow] = [Date, Date.now, performance.now.bind(performance)];
    performance.now = () => pageNow() + advancedMs;
    RealDate.now = () => Math.floor(dateNow() + shiftMs);
    window.Date = new Proxy(RealDate, {
      construct: (original, values, heir) => Reflect.construct(original, values.length ? values : [Date.now()], heir),
      apply: () => new Date().toString(),
    });
    // These ask the system for the time when they are given none.
    const formats = Intl.DateTimeFormat.prototype;
    const [format, toParts] = [Object.getOwnPropertyDescriptor(formats, "format")?.get, formats.formatToParts];
    Object.defineProperty(formats, "format", {
      get() {
        return (date = Date.now()) => format?.call(this)(date);
      },
    });
    formats.formatToParts = function (date = Date.now()) {
      return toParts.call(this, date);
    };
    const temporal = Reflect.get(window, "Temporal");
    if (!temporal) return;
    const zoned = (zone = temporal.Now.timeZoneId()) => temporal.Now.instant().toZonedDateTimeISO(zone);
    Object.assign(temporal.Now, {
      instant: () => temporal.Instant.fromEpochMilliseconds(Date.now()),
      zonedDateTimeISO: zoned,
      plainDateTimeISO: (/** @type {string=} */ zone) => zoned(zone).toPlainDateTime(),
      plainDateISO: (/** @type {string=} */ zone) => zoned(zone).toPlainDate(),
      plainTimeISO: (/** @type {string=} */ zone) => zoned(zone).toPlainTime(),
    });
  };
  const detailOf = (/** @type {Event} */ event) => Number(/** @type {CustomEvent} */ (event).detail);
  addEventListener("elenchos:ask-shift", (event) => shift(detailOf(event)));

  let ticksInARow = 0;
  // Moves on to the next timer within the given time, and answers how much of that is left, or -1 at its end. With a
  // negative time it moves on by all of it, and then what is due runs once.
  const advance = (/** @type {number} */ time) => {
    const [span, isJump] = [Math.abs(time), time < 0];
    const next = isJump
      ? null
      : [...timers.values()].reduce((a, b) => (b.dueAt < a.dueAt ? b : a), { dueAt: Infinity, period: null, run() {} });
    const due = next && next.dueAt - now() <= span ? next : null;
    const step = due ? Math.max(0, due.dueAt - now()) : span;
    shift(step);
    advancedMs += step;
    try {
      due?.run();
    } catch (error) {
      report(error);
    }
    for (const [id, timer] of due ? [] : timers) {
      const isEarly = timer.period === null || timer.dueAt <= now();
      if (isEarly) setTimer(() => timers.has(id) && timer.run(), Math.min(timer.dueAt - now(), 2 ** 31 - 1));
    }
    ticksInARow = due?.period ? ticksInARow + 1 : 0;
    return due ? span - step : -1;
  };
  addEventListener("elenchos:ask-advance", (event) => {
    let left = advance(detailOf(event));
    // A day of ticks would take too long if the page drew after each.
    while (ticksInARow > 2000 && ticksInARow % 200 > 0) left = advance(left);
    announce(new Answer("elenchos:advance", { detail: left }));
  });
})();
