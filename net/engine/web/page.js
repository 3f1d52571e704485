// The page around the game: checks the browser, loads, asks for a name, and starts on a click,
// since only then may a page play sound.

import { fetchGame, fetchManifest } from "./download.js";
import { readLink, trustedHashes } from "./link.js";
import { Socket } from "./socket.js";

const LEFT = 1;
const NAME_KEY = "fyrox-naia name";

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
function element(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no #${id}`);
  return found;
}

const cover = element("cover", HTMLElement);
const notice = element("notice", HTMLElement);
const progress = element("progress", HTMLProgressElement);
const form = element("form", HTMLFormElement);
const name = element("name", HTMLInputElement);
const again = element("again", HTMLButtonElement);

/**
 * Covers the game with the first reason for which it has ended.
 * @param {string} cause
 * @returns {void}
 */
function end(cause) {
  if (!again.hidden) return;
  console.log(`ended: ${cause}`);
  notice.textContent = cause.replace(/^./, (letter) => letter.toUpperCase()).replace(/\.?$/, ".");
  cover.hidden = again.hidden = false;
  form.hidden = progress.hidden = true;
  document.exitPointerLock?.();
}

/** @returns {void} */
function checkBrowser() {
  // First, since an insecure page has no WebTransport either.
  if (!isSecureContext) {
    throw new Error("this page is not from a secure origin; open it over HTTPS, or at 127.0.0.1");
  }
  if (!("WebTransport" in window)) {
    throw new Error("this browser has no WebTransport, which the game needs to reach its server");
  }
  const graphics = document.createElement("canvas").getContext("webgl2");
  if (!graphics) {
    throw new Error("this browser has no WebGL2, which the game needs to draw; turn on hardware acceleration");
  }
  graphics.getExtension("WEBGL_lose_context")?.loseContext();
}

/**
 * Fyrox adds the canvas, and gives it a size only once.
 * @returns {void}
 */
function fitCanvas() {
  const watcher = new MutationObserver(() => {
    const canvas = document.querySelector("canvas");
    if (!canvas) return;
    watcher.disconnect();
    canvas.focus();
    canvas.addEventListener("webglcontextlost", () => end("the browser has taken the graphics away"));
    new ResizeObserver(() => {
      canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
      canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
    }).observe(canvas);
  });
  watcher.observe(document.body, { childList: true });
}

/**
 * Waits for Play, and gives the form's values as flags.
 * @returns {Promise<string[]>}
 */
async function ask() {
  // Storage throws in a frame that may not use it, and the name is then asked for each time.
  try {
    name.value = localStorage.getItem(NAME_KEY) ?? "";
  } catch {
    name.value = "";
  }
  form.hidden = false;
  name.focus();
  await new Promise((resolve) => form.addEventListener("submit", resolve));
  form.hidden = true;
  try {
    localStorage.setItem(NAME_KEY, name.value);
  } catch {
    console.log("warning: the name cannot be remembered");
  }
  const values = { name: name.value.trim(), password: element("password", HTMLInputElement).value };
  return Object.entries(values).flatMap(([flag, value]) => (value ? [`--${flag}=${value}`] : []));
}

/**
 * @param {unknown} error
 * @returns {string}
 */
function describe(error) {
  return error instanceof Error ? error.message : String(error);
}

/** @returns {Promise<void>} */
async function main() {
  checkBrowser();
  const link = readLink(location.hash);
  notice.textContent = "Loading\u2026";
  progress.hidden = false;
  const loading = fetchManifest()
    .then(async (manifest) => {
      document.title = element("title", HTMLElement).textContent = manifest.title;
      const [game, glue] = await Promise.all([
        fetchGame(manifest, (share) => (progress.value = share)),
        import(`./game.js?${manifest.build}`),
      ]);
      notice.textContent = `Ready to join ${link.server}.`;
      progress.hidden = true;
      console.log(`ready to play after ${Math.round(performance.now())} ms`);
      return { ...game, start: glue.default };
    })
    .catch((error) => {
      throw new Error(`the game cannot be loaded: ${describe(error)}`);
    });
  const [game, flags] = await Promise.all([loading, ask()]);

  /** @type {Socket | undefined} */
  let socket;
  addEventListener("pagehide", () => socket?.close(LEFT, ""));
  // What `src/page/` of fyrox-naia calls.
  const fyroxNaia = {
    /** @type {() => string[]} */
    commandLine: () => ["game", "client", link.server, ...flags],
    /** @type {() => Uint8Array} */
    takeData: () => {
      const { data } = game;
      game.data = new Uint8Array();
      return data;
    },
    /** @type {(address: string, pin?: string) => Socket} */
    connect: (address, pin) => (socket = new Socket(address, pin ? Promise.resolve([pin]) : trustedHashes(link))),
    log: console.log,
    end,
  };
  Object.assign(globalThis, { fyroxNaia });
  fitCanvas();
  cover.hidden = true;
  await game.start({ module_or_path: game.module });
}

form.addEventListener("submit", (event) => event.preventDefault());
again.addEventListener("click", () => location.reload());
addEventListener("hashchange", () => location.reload());
main().catch((error) => end(describe(error)));
