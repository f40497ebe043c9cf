import { expect } from "@playwright/test";

/** @typedef {import("@playwright/test").Locator} Locator */
/** @typedef {import("@playwright/test").Page} Page */

/**
 * The value of an environment variable that must be set.
 * @param {string} variable
 */
export function secret(variable) {
  const value = process.env[variable];
  if (!value) throw new Error(`Logging in needs the environment variable ${variable}.`);
  return value;
}

/**
 * Replaces a field's text. Unlike `fill`, it presses keys, which some pages listen for.
 * @param {Locator} field
 * @param {string} text
 */
export async function typeInto(field, text) {
  await field.selectText();
  await (text ? field.page().keyboard.type(text) : field.page().keyboard.press("Delete"));
}

/**
 * Drags a widget 80 pixels to the right and 60 down.
 * @param {Locator} widget
 */
export async function drag(widget) {
  await widget.hover();
  const box = await widget.boundingBox();
  if (!box) throw new Error("The widget to drag is not visible.");
  const { mouse } = widget.page();
  await mouse.down();
  await mouse.move(box.x + box.width / 2 + 80, box.y + box.height / 2 + 60, { steps: 2 });
  await mouse.up();
}

/**
 * A pop-up window, once it is open. The first is number 1.
 * @param {Page} page
 * @param {number} number
 */
export async function popup(page, number) {
  await expect.poll(() => page.context().pages().length).toBeGreaterThan(number);
  return page.context().pages()[number];
}

/**
 * Performs an action, and expects it to open one native dialog for each answer.
 * @param {Page} page
 * @param {(boolean | string)[]} answers True accepts, false dismisses, and a text fills a prompt.
 * @param {() => Promise<unknown>} action
 */
export async function answering(page, answers, action) {
  const left = [...answers];
  const respond = (/** @type {import("@playwright/test").Dialog} */ dialog) => {
    const answer = left.shift();
    if (typeof answer === "string") return dialog.accept(answer);
    return answer ? dialog.accept() : dialog.dismiss();
  };
  page.context().on("dialog", respond);
  await action();
  await expect.poll(() => left, "dialogs that did not open").toEqual([]);
  page.context().off("dialog", respond);
}

/**
 * A regular expression's source for `text`, in which `wildcard` stands for `anything`.
 * @param {string} text
 * @param {string} wildcard
 * @param {string} anything
 */
export function pattern(text, wildcard, anything) {
  const literal = (/** @type {string} */ part) => part.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return text.split(wildcard).map(literal).join(anything);
}

/**
 * Matches an address by its path and hash route, in which `*` stands for an id.
 * @param {string} place
 */
export function at(place) {
  const [path, route] = place.split("#").map((part) => pattern(part, "*", "[^/]*"));
  const rest = route === undefined ? "($|[?#])" : `(\\?[^#]*)?#${route}($|\\?)`;
  return new RegExp(`^[^/]+//[^/]+${path}${rest}`);
}
