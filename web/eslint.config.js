import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig(js.configs.recommended, {
  files: ["src/**/*.{ts,tsx}"],
  extends: [typescript.configs.strictTypeChecked],
  languageOptions: { parserOptions: { projectService: true } },
  rules: {
    eqeqeq: "error",
    "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
    "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
    // A reading of zero is not an absent one.
    "@typescript-eslint/strict-boolean-expressions": ["error", { allowNumber: false }],
    "no-restricted-syntax": [
      "error",
      {
        selector: "LogicalExpression[operator=/^(\\?\\?|\\|\\|)$/][right.value=0]",
        message: "Absent is not zero: keep the null and show a dash.",
      },
      {
        selector: ":matches(Identifier, JSXIdentifier)[name=/(inner|outer|adjacent)html$/i]",
        message: "Stored text stays text: render it as a child.",
      },
    ],
  },
});
