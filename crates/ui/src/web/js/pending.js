// Runs in the page's own world, and reads nothing from the page. It tells the reader what is still to come, since that
// may change the page or start a request, and can run the page's clock forward. Every wrapper hands the page what the
// browser gave, and touches no reply.
(() => {
  /** A timer that has set itself again this often is a clock or a poll. */
  const MOST_REPEATS = 3;
  const LONGEST_DELAY_MS = 120000;
  const LONGEST_JOB_MS = 3000;
  const LONGEST_ANSWER_MS = 5000;
  /** A timer that is set this close to a request is its time limit. */
  const SAME_MOMENT_MS = 20;

  const [setTimer, clearTimer, announce, Answer] = [setTimeout, clearTimeout, dispatchEvent, CustomEvent];
  const [realNow, report, tell] = [performance.now.bind(performance), reportError, console.debug];
  let skippedMs = 0;
  const now = () => realNow() + skippedMs;

  /** @typedef {{kind: string, number: number, setAt: number, delay: number, run?: () => void}} Chore */
  /** @type {Map<unknown, Chore>} */
  const chores = new Map();
  let choresSoFar = 0;
  /** @type {(key: unknown, kind: string, delay: number, run?: () => void) => void} */
  const note = (key, kind, delay, run) =>
    void chores.set(key, { kind, number: ++choresSoFar, setAt: now(), delay, run });
  /** Notes a chore that lasts until the function which this returns is called. */
  const begin = (kind = "job", limitMs = LONGEST_JOB_MS) => {
    const end = () => chores.delete(end);
    note(end, kind, 0);
    setTimer(end, limitMs);
    return end;
  };

  // What repeats from the start is the page's own. What begins after an input is that input's work.
  let hasHadInput = false;
  for (const type of ["pointerdown", "keydown", "input"])
    addEventListener(type, (event) => (hasHadInput ||= event.isTrusted), { capture: true, passive: true });

  /** @type {Map<string, {firings: number, isOfInput: boolean}>} */
  const habits = new Map();
  let isRepeating = false;
  /** @type {(callback: Function, values: unknown[], repeats: boolean) => unknown} */
  const call = (callback, values, repeats) => {
    isRepeating = repeats;
    try {
      return Reflect.apply(callback, window, values);
    } finally {
      isRepeating = false;
    }
  };
  const delayOf = (/** @type {unknown} */ wanted) => Math.max(0, Math.round(Number(wanted)) || 0);

  window.setTimeout = new Proxy(setTimeout, {
    apply(original, self, values) {
      const [callback, wanted, ...rest] = values;
      const delay = delayOf(wanted);
      if (typeof callback !== "function" || delay > LONGEST_DELAY_MS) return Reflect.apply(original, self, values);
      const key = `${delay} ${Function.prototype.toString.call(callback).slice(0, 120)}`;
      if (window.event instanceof UIEvent && window.event.isTrusted) habits.delete(key);
      if (habits.size > 1000) habits.clear();
      const habit = habits.get(key) ?? { firings: 0, isOfInput: hasHadInput };
      habits.set(key, habit);
      const repeats = habit.firings >= MOST_REPEATS;
      const fire = () => {
        clearTimer(id);
        chores.delete(id);
        habit.firings++;
        return call(callback, rest, repeats && habit.isOfInput);
      };
      const id = Reflect.apply(original, self, [fire, wanted]);
      if (!repeats || habit.isOfInput) note(id, repeats ? "interval" : "timer", delay, fire);
      return id;
    },
  });

  window.setInterval = new Proxy(setInterval, {
    apply(original, self, values) {
      const [callback, wanted, ...rest] = values;
      if (typeof callback !== "function" || !hasHadInput) return Reflect.apply(original, self, values);
      const fire = () => {
        const chore = chores.get(id);
        if (chore) chore.setAt = now();
        return call(callback, rest, true);
      };
      const id = Reflect.apply(original, self, [fire, wanted]);
      note(id, "interval", Math.max(4, delayOf(wanted)), fire);
      return id;
    },
  });

  /** @type {ProxyHandler<typeof clearTimeout>} */
  const forgetting = {
    apply(original, self, values) {
      chores.delete(Number(values[0]));
      return Reflect.apply(original, self, values);
    },
  };
  window.clearTimeout = new Proxy(clearTimeout, forgetting);
  window.clearInterval = new Proxy(clearInterval, forgetting);

  const requestFrame = requestAnimationFrame;
  let isFrameRequested = false;
  window.requestAnimationFrame = new Proxy(requestFrame, {
    apply(original, self, values) {
      if (!isFrameRequested) requestFrame(() => (isFrameRequested = false));
      isFrameRequested = true;
      return Reflect.apply(original, self, values);
    },
  });

  /**
   * @param {object | undefined} owner Some are missing in a page that is not secure.
   * @param {string} methods
   * @param {(result: any, self: any) => unknown} follow Returns what the page gets.
   */
  const watchJobs = (owner, methods, follow) => {
    for (const method of methods.split(" ")) {
      const original = owner && Reflect.get(owner, method);
      /** @type {ProxyHandler<Function>} */
      const handler = { apply: (_, self, values) => follow(Reflect.apply(original, self, values), self) };
      if (owner && original) Reflect.set(owner, method, new Proxy(original, handler));
    }
  };
  const untilEvent = (/** @type {string} */ types) => (/** @type {any} */ result, /** @type {any} */ self) => {
    const end = begin();
    for (const type of types.split(" ")) (result ?? self).addEventListener(type, end, { once: true });
    return result;
  };
  // A handler on the page's own promise would keep its rejection from being reported.
  const untilSettled = (/** @type {Promise<unknown>} */ result) => result.finally(begin());
  watchJobs(IDBFactory.prototype, "open deleteDatabase", untilEvent("success error blocked"));
  watchJobs(IDBDatabase.prototype, "transaction", untilEvent("complete abort"));
  watchJobs(FileReader.prototype, "readAsText readAsDataURL readAsArrayBuffer", untilEvent("loadend"));
  watchJobs(Blob.prototype, "text arrayBuffer bytes", untilSettled);
  watchJobs(Response.prototype, "text json blob arrayBuffer bytes", untilSettled);
  watchJobs(
    window.SubtleCrypto?.prototype,
    "digest encrypt decrypt sign verify deriveBits deriveKey generateKey importKey",
    untilSettled,
  );
  watchJobs(window.CacheStorage?.prototype, "open match", untilSettled);
  watchJobs(window.Cache?.prototype, "match matchAll keys put", untilSettled);
  watchJobs(window.Clipboard?.prototype, "read readText write writeText", untilSettled);

  // A page may put off coming to life until the browser is idle. Later such callbacks tend to be an endless loop.
  let idleCallbacks = 0;
  const requestIdle = requestIdleCallback;
  watchJobs(window, "requestIdleCallback", (id) => {
    if (!hasHadInput && ++idleCallbacks <= 10) requestIdle(begin("job", 500));
    return id;
  });

  /** @type {WeakSet<EventTarget>} */
  const workerPorts = new WeakSet();
  /** @type {WeakSet<EventTarget>} One that never answers is waited for only once. */
  const asked = new WeakSet();
  /** A worker may first report its progress, so its answer is awaited a little past each message. */
  const awaitAnswer = (/** @type {EventTarget} */ worker) => {
    if (asked.has(worker)) return;
    asked.add(worker);
    const end = begin("answer", LONGEST_ANSWER_MS);
    const hear = () => (asked.delete(worker), end(), begin("stream", 300));
    for (const type of ["message", "error"]) worker.addEventListener(type, hear, { once: true });
  };
  watchJobs(Worker.prototype, "postMessage", (_, worker) => void awaitAnswer(worker));
  if (window.SharedWorker) {
    window.SharedWorker = new Proxy(SharedWorker, {
      construct(original, values, heir) {
        const worker = Reflect.construct(original, values, heir);
        workerPorts.add(worker.port);
        return worker;
      },
    });
  }

  // React renders a long update in slices, each of which sends itself the message for the next.
  const [echo, post] = [new MessageChannel(), MessagePort.prototype.postMessage];
  /** @type {(() => void)[]} */
  const slices = [];
  echo.port1.onmessage = () => slices.shift()?.();
  watchJobs(MessagePort.prototype, "postMessage", (_, port) => {
    if (workerPorts.has(port)) return awaitAnswer(port);
    const cause = window.event?.target;
    if (!(cause instanceof MessagePort) || cause === port) return;
    slices.push(begin());
    Reflect.apply(post, echo.port2, [null]);
  });

  // Its callback makes the page's change, some frames later.
  if (Document.prototype.startViewTransition !== undefined) {
    Document.prototype.startViewTransition = new Proxy(Document.prototype.startViewTransition, {
      apply(original, self, [given]) {
        const callback = given?.update ?? given;
        if (typeof callback !== "function") return Reflect.apply(original, self, [given]);
        const end = begin();
        const update = () => (async () => callback())().finally(end);
        return Reflect.apply(original, self, [given === callback ? update : { ...given, update }]);
      },
    });
  }

  /** @type {Set<{at: number}>} */
  const openRequests = new Set();
  /** @type {number[][]} When the latest requests began and ended. The browser times none whose body nobody reads. */
  const spans = [];
  let [requestsSoFar, failedAt] = [0, 0];
  /** Returns what to call with whether the request succeeded. */
  const beginRequest = () => {
    const request = { at: now() };
    // The driver does not wait for a poll, unless it is known to be an input's work.
    const endAnswer = isRepeating ? begin("answer", LONGEST_ANSWER_MS) : null;
    const span = [realNow(), 1e9];
    if (spans.push(span) > 30) spans.shift();
    openRequests.add(request);
    requestsSoFar++;
    return (/** @type {boolean} */ isOk) => {
      openRequests.delete(request);
      span[1] = realNow();
      endAnswer?.();
      if (isOk) return;
      failedAt = realNow();
      // After a failure, a timer that repeats is more likely a retry than a clock.
      for (const habit of habits.values()) habit.firings = 0;
    };
  };
  watchJobs(XMLHttpRequest.prototype, "send", (_, /** @type {XMLHttpRequest} */ request) => {
    const end = beginRequest();
    request.addEventListener("loadend", () => end(request.status > 0 && request.status < 400), { once: true });
  });
  watchJobs(window, "fetch", (/** @type {Promise<Response>} */ reply) => {
    const end = beginRequest();
    return reply.then(
      (response) => {
        end(response.status < 400);
        // The browser reports no end for a reply whose body nobody reads.
        setTimer(() => response.bodyUsed || tell("elenchos:unread", response.url));
        return response;
      },
      (error) => {
        end(false);
        throw error;
      },
    );
  });

  const dueIn = (/** @type {Chore} */ chore) => Math.max(0, Math.ceil(chore.setAt + chore.delay - now()));
  const isTimeLimit = (/** @type {Chore} */ { delay, setAt }) =>
    delay >= 2000 && [...openRequests].some(({ at }) => Math.abs(at - setAt) < SAME_MOMENT_MS);
  const upcoming = () => [...chores.values()].filter((it) => !isTimeLimit(it)).sort((a, b) => dueIn(a) - dueIn(b));

  addEventListener("elenchos:ask-pending", () => {
    const work = upcoming()
      .slice(0, 100)
      .map((it) => `${it.kind}:${it.number}:${it.delay}:${dueIn(it)}`);
    announce(
      new Answer("elenchos:pending", {
        detail: `${failedAt} ${work.join()} open:${openRequests.size} ${isFrameRequested}`,
      }),
    );
  });

  addEventListener("elenchos:ask-spans", () => announce(new Answer("elenchos:spans", { detail: spans.join(" ") })));

  /** A debounce asks the clock whether its time has really come. */
  const moveClocks = () => {
    const [RealDate, dateNow, pageNow] = [Date, Date.now, performance.now.bind(performance)];
    performance.now = () => pageNow() + skippedMs;
    RealDate.now = () => dateNow() + skippedMs;
    window.Date = new Proxy(RealDate, {
      construct: (original, values, heir) => Reflect.construct(original, values.length ? values : [Date.now()], heir),
    });
  };
  // Moves on to the next timer within the given time, and answers how much of that is left. A request ends the skip.
  addEventListener("elenchos:ask-skip", (event) => {
    const [limit, requestsBefore] = [Number(/** @type {CustomEvent} */ (event).detail), requestsSoFar];
    const next = upcoming().find((it) => it.run && dueIn(it) <= limit);
    const step = next ? dueIn(next) : limit;
    if (skippedMs === 0 && step > 0) moveClocks();
    skippedMs += step;
    try {
      next?.run?.();
    } catch (error) {
      report(error);
    }
    announce(new Answer("elenchos:skip", { detail: next && requestsSoFar === requestsBefore ? limit - step : 0 }));
  });
})();
