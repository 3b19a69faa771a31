// Runs in the page's own world while Elenchos explores. DevTools cannot hold a WebSocket's message, and any that
// follows an input may write. Those before it only join and subscribe.

/** @param {string[]} open The origins that may be written to. */
function holdMessages(open) {
  const tell = console.debug;
  let hasHadInput = false;
  for (const type of ["pointerdown", "keydown", "beforeinput", "input", "change"])
    addEventListener(type, () => (hasHadInput = true), true);
  WebSocket.prototype.send = new Proxy(WebSocket.prototype.send, {
    apply(send, socket, values) {
      const address = new URL(socket.url.replace(/^ws/, "http"));
      if (!hasHadInput || open.includes(address.origin)) return Reflect.apply(send, socket, values);
      if (!socket.protocol.startsWith("vite-")) tell("elenchos:held", address.origin + address.pathname);
    },
  });
}
