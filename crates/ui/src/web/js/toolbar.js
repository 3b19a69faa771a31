// The recorder's two buttons. They lie in a closed root, so neither the page nor the reader sees them.

const TOOLBAR_STYLE = `
  div { position: fixed; inset: auto 12px 12px auto; display: flex; gap: 6px; align-items: center; margin: 0;
        padding: 6px 6px 6px 12px; border: 0; border-radius: 10px; background: #1b2029; color: #fff;
        font: 13px system-ui, sans-serif; box-shadow: 0 2px 10px #0006; }
  span { width: 150px; }
  span::before { content: "● "; color: #ff5c5c; }
  b { width: 64px; padding: 6px 0; border-radius: 6px; background: #39414f; text-align: center; cursor: pointer; }
  b[data-on=true] { background: #1f57c9; }`;

class Toolbar {
  constructor() {
    this.host = document.createElement("elenchos-toolbar");
    const root = this.host.attachShadow({ mode: "closed" });
    // A page's content security policy does not apply to a constructed sheet.
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(TOOLBAR_STYLE);
    root.adoptedStyleSheets = [sheet];
    const make = (/** @type {string} */ tag, textContent = "") =>
      Object.assign(document.createElement(tag), { textContent });
    this.bar = Object.assign(make("div"), { popover: "manual" });
    this.status = make("span");
    this.check = make("b", "Check");
    this.done = make("b", "Done");
    this.bar.append(this.status, this.check, this.done);
    root.append(this.bar);
    this.dialogs = 0;
  }

  /** @param {boolean} isChecking */
  show(isChecking) {
    // A framework that is still taking over the document would stumble on a stranger in it.
    if (document.readyState !== "complete") return;
    if (!this.host.isConnected) document.documentElement.append(this.host);
    this.status.textContent = isChecking ? "Click a text to check" : "Recording";
    this.check.dataset.on = String(isChecking);
    // Whatever is shown last lies on top.
    const dialogs = document.querySelectorAll(":modal").length;
    if (dialogs !== this.dialogs) this.bar.hidePopover();
    this.dialogs = dialogs;
    this.bar.togglePopover(true);
  }

  /**
   * Goes by the place, since a modal dialog keeps events from all that is outside it.
   * @param {MouseEvent} event
   */
  partAt({ clientX, clientY }) {
    return [this.check, this.done, this.bar].find((it) => holdsPoint(it.getBoundingClientRect(), clientX, clientY));
  }
}
