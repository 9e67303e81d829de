// tsc checks for undefined names, so this needs no list of the browser's.
const rules = `array-callback-return default-case-last eqeqeq getter-return no-cond-assign no-const-assign no-constant-binary-expression
  no-constant-condition no-dupe-class-members no-dupe-else-if no-dupe-keys no-duplicate-imports no-empty no-eval no-fallthrough
  no-implied-eval no-irregular-whitespace no-loss-of-precision no-new-func no-redeclare no-self-assign no-self-compare
  no-sparse-arrays no-unreachable no-unsafe-finally no-unsafe-negation no-unsafe-optional-chaining no-unused-private-class-members
  no-useless-escape no-var prefer-const use-isnan valid-typeof`.split(/\s+/);

const markup = ["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property, message: "Names must stay text." }));

export default [
  {
    rules: {
      ...Object.fromEntries(rules.map((rule) => [rule, "error"])),
      "no-unused-vars": ["error", { argsIgnorePattern: "^_" }],
      "no-restricted-properties": ["error", ...markup],
    },
  },
];
