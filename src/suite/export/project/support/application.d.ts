// Declares the file that `setup.rs` writes, so that the others can be checked without it.

export const application: import("./fixtures.js").Application;
export function logIn(page: import("@playwright/test").Page): Promise<void>;
