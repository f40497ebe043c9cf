import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    // The scripts share one scope, so only tsc, which sees them together, can check their names.
    files: ["*.js"],
    languageOptions: { sourceType: "script" },
    rules: { "no-undef": "off", "no-unused-vars": ["error", { vars: "local" }] },
  },
];
