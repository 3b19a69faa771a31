// Recognises the overlay with which a development server reports an error.

/** The host of each kind, and the parts of its content that hold the message. A host without them shows no error. */
const ERROR_OVERLAYS = [
  ["vite-error-overlay", ".message-body, #message-content, .message"],
  ["nextjs-portal", "[data-nextjs-dialog] :is(#nextjs__container_errors_desc, [data-nextjs-terminal])"],
  ["rsbuild-error-overlay", ".content"],
  ["iframe#webpack-dev-server-client-overlay, iframe#react-refresh-overlay", "body"],
];
const LONGEST_OVERLAY_TEXT = 600;

/** @returns {string | null} */
function errorOverlay() {
  for (const [hosts, parts] of ERROR_OVERLAYS) {
    const host = document.querySelector(hosts);
    const content = host instanceof HTMLIFrameElement ? host.contentDocument : host?.shadowRoot;
    const text = content?.querySelector(parts)?.textContent?.trim();
    if (text && !/^Compiled with problems:?\W*WARNING(?![^]*ERROR)/.test(text))
      return text.slice(0, LONGEST_OVERLAY_TEXT);
  }
  return null;
}
