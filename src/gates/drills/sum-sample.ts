// One function, right and wrong, and the test that tells them apart.
export const SUM = "exports.sum = (a, b) => a + b;\n";
export const WRONG_SUM = "exports.sum = (a, b) => a - b;\n";
export const SUM_TEST = 'require("assert").equal(require("../sum.cjs").sum(1, 2), 3);\n';
