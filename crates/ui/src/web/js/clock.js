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
  };
  const detailOf = (/** @type {Event} */ event) => Number(/** @type {CustomEvent} */ (event).detail);
  addEventListener("elenchos:ask-shift", (event) => shift(detailOf(event)));

  // Moves on to the next timer within the given time, and answers how much of that is left, or -1 at its end. With a
  // negative time it moves on by all of it, and then what is due runs once.
  addEventListener("elenchos:ask-advance", (event) => {
    const [span, isJump] = [Math.abs(detailOf(event)), detailOf(event) < 0];
    const next = isJump
      ? null
      : [...timers.values()].reduce((a, b) => (b.dueAt < a.dueAt ? b : a), { dueAt: Infinity, run() {} });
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
    announce(new Answer("elenchos:advance", { detail: due ? span - step : -1 }));
  });
})();
