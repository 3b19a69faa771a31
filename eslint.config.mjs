import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/"] },
  js.configs.recommended,
  { files: ["**/*.js"], languageOptions: { sourceType: "script", globals: globals.browser } },
  { files: ["**/fixtures/*.cjs"], languageOptions: { sourceType: "commonjs", globals: globals.node } },
  { files: ["packaging/npm/*.mjs"], languageOptions: { globals: globals.nodeBuiltin } },
  {
    files: ["**/fixtures/libraries/*.jsx"],
    languageOptions: {
      parserOptions: { ecmaFeatures: { jsx: true } },
      // The elements of the page, by their ids.
      globals: { ...globals.browser, app: "readonly", out: "readonly", show: "readonly" },
    },
  },
  {
    // These files are run as one script. The type checker sees them together, and finds what is undefined.
    files: ["crates/ui/src/web/js/*.js"],
    rules: { "no-undef": "off", "no-unused-vars": ["error", { vars: "local" }] },
  },
];
