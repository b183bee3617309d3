import js from "@eslint/js";
import globals from "globals";

// Paths count from the repository's root, where "npm run lint" starts ESLint.
export default [
  { ignores: ["**/vendor/", "**/vendored/", "**/third_party/", "**/*.min.js", "bin/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: { curly: "error", eqeqeq: "error", "no-shadow": "error", "no-var": "error", "prefer-const": "error" },
  },
];
