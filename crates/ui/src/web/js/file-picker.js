// Runs in the page's own world. DevTools can hand files to a file input only, so `showOpenFilePicker` goes through one.
(() => {
  if (!("showOpenFilePicker" in window)) return;
  const handleOf = (/** @type {File} */ file) => {
    const granted = async () => "granted";
    const parts = {
      kind: "file",
      name: file.name,
      getFile: async () => file,
      queryPermission: granted,
      requestPermission: granted,
    };
    return Object.create(FileSystemFileHandle.prototype, Object.getOwnPropertyDescriptors(parts));
  };
  const pick = (/** @type {{multiple?: boolean} | undefined} */ options) =>
    new Promise((resolve, reject) => {
      if (!navigator.userActivation.isActive)
        return reject(new DOMException("Must be handling a user gesture to show a file picker.", "SecurityError"));
      const field = Object.assign(document.createElement("input"), {
        type: "file",
        multiple: Boolean(options?.multiple),
      });
      field.onchange = () => resolve([...(field.files ?? [])].map(handleOf));
      field.click();
    });
  const original = /** @type {Function} */ (window.showOpenFilePicker);
  window.showOpenFilePicker = new Proxy(original, { apply: (_, __, [options]) => pick(options) });
})();
