// Loads the game behind a progress bar, and shows why if it cannot run.

const canvas = /** @type {HTMLCanvasElement} */ (document.getElementById("game"));
const cover = /** @type {HTMLElement} */ (document.getElementById("cover"));
const progress = /** @type {HTMLProgressElement} */ (document.getElementById("progress"));
const message = /** @type {HTMLElement} */ (document.getElementById("message"));
const { moduleBytes, build } = document.body.dataset;

/** @param {string} why */
function fail(why) {
  cover.hidden = false;
  progress.hidden = true;
  // The first failure is the cause.
  message.textContent ||= why;
}

/**
 * Counts against the size that the build recorded, since a host's Content-Length is the compressed one.
 * @param {Response} response
 * @returns {Response}
 */
function withProgress(response) {
  let received = 0;
  /** @type {TransformStream<Uint8Array, Uint8Array>} */
  const counter = new TransformStream({
    transform(chunk, next) {
      received += chunk.length;
      progress.value = received / Number(moduleBytes);
      next.enqueue(chunk);
    },
  });
  // Not every host knows the type, and compiling while it downloads needs it.
  const headers = { "Content-Type": "application/wasm" };
  return new Response(response.body?.pipeThrough(counter), { headers });
}

/** @returns {Promise<void>} */
async function boot() {
  // The build's name keeps a cache from pairing one release's script with another's module.
  const response = await fetch(`twinwell_bg.wasm?${build}`);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  /** @type {typeof import("../../../target/web-types/twinwell.js")} */
  const game = await import(`./twinwell.js?${build}`);
  await game.default({ module_or_path: withProgress(response) });
  const { headers } = response;
  game.start(canvas, new Worker("ticker.js"), headers.has("Twinwell-Relay"), headers.has("Twinwell-League"));
}

window.addEventListener("twinwell-started", () => (cover.hidden = true));
window.addEventListener("twinwell-failed", (event) => fail(/** @type {CustomEvent<string>} */ (event).detail));
window.addEventListener("error", ({ error }) => {
  if (error instanceof WebAssembly.RuntimeError) {
    fail("Twinwell has stopped on a fault of its own. Reload the page to go on.");
  }
});

boot().catch((/** @type {unknown} */ error) => {
  const isOld = typeof WebAssembly === "undefined" || error instanceof WebAssembly.CompileError;
  fail(
    isOld
      ? "Twinwell needs WebAssembly with SIMD: Chrome 91, Firefox 102, Safari 16.4 or later."
      : `Twinwell could not be loaded (${error instanceof Error ? error.message : error}). Reload to try again.`,
  );
});
