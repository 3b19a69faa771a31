// Runs in the page's own world. It tells the reader whether anything is left that could change the page, so that a
// check which has failed need not sit out its time. Unlike `pending.js`, it counts clocks and polls, and errs towards yes.
(() => {
  const [announce, Answer] = [dispatchEvent, CustomEvent];
  const now = performance.now.bind(performance);
  /** Where development servers announce changes to the source. */
  const HOT_RELOAD = /\bhmr\b|vite-ping|live-?reload|sockjs-node|browser-sync|ng-cli-ws/;
  /** Next.js tells its development server every few seconds that the page is still open. */
  const HOT_RELOAD_PING = /event: ?["']ping["']/;

  let activeAt = 0;
  /** The page has begun something whose end cannot be told. */
  let isOpenEnded = false;

  /** @typedef {(result: any, values: any[]) => any} Follower */
  /** @type {(owner: object | undefined, names: string, noted: Follower) => void} The page gets what `noted` returns. */
  const wrap = (owner, names, noted) => {
    /** @type {ProxyHandler<any>} */
    const handler = {
      apply: (original, self, values) => noted(Reflect.apply(original, self, values), values),
      construct: (original, values, heir) => noted(Reflect.construct(original, values, heir), values),
    };
    for (const name of names.split(" ")) {
      const original = owner && Reflect.get(owner, name);
      if (owner && original) Reflect.set(owner, name, new Proxy(original, handler));
    }
  };

  /** @type {(owner: object | undefined, names: string, note: Follower) => void} */
  const watch = (owner, names, note) => wrap(owner, names, (result, values) => (note(result, values), result));

  /** @type {Map<number, {firstAt: number, period: number}>} */
  const timers = new Map();
  const forgetFired = () => {
    for (const [id, { firstAt, period }] of timers) {
      if (period === 0 && firstAt <= now() && timers.delete(id)) activeAt = Math.max(activeAt, firstAt);
    }
  };
  const noteTimer = (/** @type {number} */ id, /** @type {unknown} */ wanted, /** @type {boolean} */ repeats) => {
    const delay = typeof wanted === "object" ? 1 : Math.max(1, Number(wanted) || 0);
    timers.set(id, { firstAt: now() + delay, period: repeats ? delay : 0 });
    if (id % 1000 === 0) forgetFired();
  };
  const isPing = (/** @type {unknown} */ callback) =>
    typeof callback === "function" && HOT_RELOAD_PING.test(Function.prototype.toString.call(callback));
  watch(window, "setTimeout", (id, [, delay]) => noteTimer(id, delay, false));
  watch(window, "setInterval", (id, [callback, delay]) => isPing(callback) || noteTimer(id, delay, true));
  watch(window, "clearTimeout clearInterval", (_, [id]) => timers.delete(Number(id)));

  const stir = () => (activeAt = now());
  watch(window, "requestAnimationFrame requestIdleCallback postMessage", stir);
  watch(MessagePort.prototype, "postMessage", stir);
  addEventListener("scroll", stir, { capture: true, passive: true });

  /** @type {Set<WebSocket | EventSource>} */
  const channels = new Set();
  watch(window, "WebSocket EventSource", (channel, [, protocols]) => {
    const offered = [protocols].flat().filter((it) => typeof it === "string");
    if (!HOT_RELOAD.test(`${channel.url} ${offered}`)) channels.add(channel);
  });

  let jobs = 0;
  // A handler on the page's own promise would keep its rejection from being reported.
  const untilSettled = (/** @type {Promise<unknown>} */ job) => (jobs++, job.finally(() => (jobs--, stir())));
  const global = (/** @type {string} */ name) => Reflect.get(window, name)?.prototype;
  const giveUp = () => (isOpenEnded = true);
  watch(
    window,
    "Worker SharedWorker RTCPeerConnection WebTransport AudioContext Audio SpeechSynthesisUtterance",
    giveUp,
  );
  watch(WebAssembly, "compile compileStreaming instantiate instantiateStreaming", giveUp);
  watch(AbortSignal, "timeout", (_, [delay]) => noteTimer(-timers.size - now(), delay, false));
  watch(global("Scheduler"), "postTask yield", giveUp);
  watch(global("Geolocation"), "getCurrentPosition watchPosition", giveUp);
  watch(global("MediaDevices"), "getUserMedia getDisplayMedia", giveUp);
  watch(global("CredentialsContainer"), "get create", giveUp);
  watch(global("LockManager"), "request", giveUp);
  watch(global("StorageManager"), "getDirectory", giveUp);
  watch(HTMLMediaElement.prototype, "play", giveUp);
  watch(window, "CompressionStream DecompressionStream Animation", giveUp);
  watch(HTMLCanvasElement.prototype, "toBlob", giveUp);
  wrap(window, "createImageBitmap", untilSettled);
  wrap(global("OffscreenCanvas"), "convertToBlob", untilSettled);
  // Each of these is short, and a page may do one after another.
  watch(FileReader.prototype, "readAsText readAsDataURL readAsArrayBuffer", stir);
  for (const owner of [Blob.prototype, Response.prototype]) watch(owner, "text json blob arrayBuffer bytes", stir);
  watch(ReadableStreamDefaultReader.prototype, "read", stir);
  watch(global("SubtleCrypto"), "digest encrypt decrypt sign verify", stir);
  watch(global("Cache"), "match matchAll keys put", stir);
  // Work that `pending.js` stops waiting for after a few seconds.
  wrap(global("SubtleCrypto"), "deriveBits deriveKey generateKey", untilSettled);
  watch(IDBDatabase.prototype, "transaction", (transaction) =>
    untilSettled(new Promise((end) => ["complete", "abort"].forEach((it) => transaction.addEventListener(it, end)))),
  );

  // Answers how long nothing has happened, and how long it is until the next timer.
  addEventListener("elenchos:ask-activity", () => {
    forgetFired();
    for (const channel of channels) if (channel.readyState === channel.CLOSED) channels.delete(channel);
    let dueIn = isOpenEnded || jobs > 0 || channels.size > 0 ? 0 : Infinity;
    for (const { firstAt, period } of timers.values()) {
      const since = now() - firstAt;
      if (since >= 0 && period > 0) activeAt = Math.max(activeAt, now() - (since % period));
      dueIn = Math.min(dueIn, since < 0 || period === 0 ? -since : period - (since % period));
    }
    announce(new Answer("elenchos:activity", { detail: `${now() - activeAt} ${dueIn}` }));
  });
})();
