// Runs in the page's own world, and reports what the page copies. The system's clipboard cannot be asked instead: it
// may hold what another test, or the user, has put there.
(() => {
  const [tell, setTimer] = [console.debug, setTimeout];
  const report = (/** @type {unknown} */ text) => tell("elenchos:copied", String(text));

  /**
   * @param {object | undefined} owner
   * @param {string} method
   * @param {(result: any, values: any[]) => unknown} follow Returns what the page gets.
   */
  const wrap = (owner, method, follow) => {
    const original = owner && Reflect.get(owner, method);
    /** @type {ProxyHandler<Function>} */
    const handler = { apply: (_, self, values) => follow(Reflect.apply(original, self, values), values) };
    if (owner && original) Reflect.set(owner, method, new Proxy(original, handler));
  };
  const plainTextOf = async (/** @type {ClipboardItem[]} */ [item]) =>
    item?.types.includes("text/plain") ? (await item.getType("text/plain")).text() : "";
  wrap(window.Clipboard?.prototype, "writeText", (done, [text]) => done.then(() => report(text)));
  wrap(window.Clipboard?.prototype, "write", (done, [items]) => done.then(() => plainTextOf(items)).then(report));

  /** @type {{given: string | null} | null} */
  let copying = null;
  wrap(DataTransfer.prototype, "setData", (_, [type, text]) => {
    if (copying && /^text(\/plain)?$/i.test(type)) copying.given = text;
  });
  const hear = (/** @type {Event} */ event) => {
    if (!event.isTrusted) return;
    const [selected, copy] = [String(getSelection()), (copying = { given: /** @type {string | null} */ (null) })];
    setTimer(() => {
      copying = null;
      const text = event.defaultPrevented ? copy.given : selected || null;
      if (text !== null) report(text);
    });
  };
  for (const type of ["copy", "cut"]) addEventListener(type, hear, true);
})();
