// Vitest loads reporters through Vite, which would create a second instance of vitest.cjs.
export default globalThis[Symbol.for("scoregate.reporter")];
