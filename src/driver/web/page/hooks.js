// Patches that must be in place before the application's first script: they record what the DOM
// does not show (listeners, closed shadow roots, changes) and disarm what would block a run.
//
// The files of this folder share one scope. `page.rs` joins them inside a function.

/** The types of event that each element listens for. @type {WeakMap<EventTarget, Set<string>>} */
const listeners = new WeakMap();
/** @type {WeakMap<Element, ShadowRoot>} */
const shadowRoots = new WeakMap();
/** Counters that only grow, to tell whether anything happened between two moments. */
const activity = { changes: 0, requests: 0 };

/**
 * Calls `spy` after each call of a built-in method.
 * @param {any} owner
 * @param {string} name
 * @param {(self: any, parameters: any[], result: any) => void} spy
 */
function after(owner, name, spy) {
  const original = owner[name];
  owner[name] = function (/** @type {any[]} */ ...parameters) {
    const result = original.apply(this, parameters);
    spy(this, parameters, result);
    return result;
  };
}

const changeObserver = new MutationObserver(() => activity.changes++);

/** @param {Node} root */
function watchChanges(root) {
  const everything = { subtree: true, childList: true, attributes: true, characterData: true };
  changeObserver.observe(root, everything);
}

watchChanges(document);
addEventListener("scroll", () => activity.changes++, true);

after(Element.prototype, "attachShadow", (host, _, root) => {
  shadowRoots.set(host, root);
  watchChanges(root);
});
after(EventTarget.prototype, "addEventListener", (target, [type]) => {
  if (target instanceof Element)
    listeners.set(target, (listeners.get(target) ?? new Set()).add(type));
});
after(window, "fetch", () => activity.requests++);
after(XMLHttpRequest.prototype, "send", () => activity.requests++);

window.print = () => {};
// A refusal would be a rejected promise, and look like the application's fault.
for (const picker of ["showOpenFilePicker", "showSaveFilePicker", "showDirectoryPicker"]) {
  if (picker in window) Object.assign(window, { [picker]: () => new Promise(() => {}) });
}

/** For each sort of file: what an `accept` attribute says, a name, a media type, the contents. */
const SAMPLE_FILES = /** @type {const} */ ([
  [/json/, "sample.json", "application/json", '{"name": "amber", "list": [1, 2]}'],
  [/csv/, "sample.csv", "text/csv", "name,amount\namber,1\nbirch,2\n"],
  [
    /svg/,
    "sample.svg",
    "image/svg+xml",
    '<svg xmlns="http://www.w3.org/2000/svg"><rect width="9" height="9"/></svg>',
  ],
  [/png|image\/\*/, "sample.png", "image/png", null],
  [/jpe?g/, "sample.jpg", "image/jpeg", null],
  [/xml/, "sample.xml", "application/xml", "<sample/>"],
  [/^/, "sample.txt", "text/plain", "A sample file.\n"],
]);

/** @param {string} type */
function samplePicture(type) {
  const encoded = document.createElement("canvas").toDataURL(type).split(",")[1];
  return Uint8Array.from(atob(encoded), (character) => character.charCodeAt(0));
}

/**
 * Answers a file input as a person would who chose a file of the sort it asks for.
 * @param {HTMLInputElement} input
 */
function chooseFile(input) {
  const [, name, type, text] =
    SAMPLE_FILES.find(([accepted]) => accepted.test(input.accept)) ?? SAMPLE_FILES[0];
  const transfer = new DataTransfer();
  transfer.items.add(new File([text ?? samplePicture(type)], name, { type }));
  input.files = transfer.files;
  announceValue(input);
}

/** @param {Element} control */
function announceValue(control) {
  control.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  control.dispatchEvent(new Event("change", { bubbles: true }));
}

/** @param {EventTarget} target */
function answerChooser(target) {
  if (target instanceof HTMLInputElement && target.type === "file")
    setTimeout(chooseFile, 0, target);
}

// The driver keeps the browser's own chooser from opening.
addEventListener("click", (event) => answerChooser(event.composedPath()[0]), true);
after(HTMLElement.prototype, "click", (element) => element.isConnected || answerChooser(element));
after(HTMLInputElement.prototype, "showPicker", answerChooser);
