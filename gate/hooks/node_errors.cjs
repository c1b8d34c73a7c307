// Format an error so that its first line has the values that `node:assert` compared.
"use strict";

function formatError(error) {
  if (!error?.message) return String(error);
  const { actual, expected, operator, generatedMessage } = error;
  const formatValue = (value) => require("util").inspect(value, { breakLength: Infinity }).slice(0, 200);
  if (generatedMessage && /Equal$/.test(operator)) {
    return `${operator}: got ${formatValue(actual)}, expected ${formatValue(expected)}\n${error.message}`;
  }
  return `${error.name}: ${error.message}`;
}

module.exports = { formatError };
