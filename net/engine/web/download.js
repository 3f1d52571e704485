// Fetches the game's module and data. Both are gzip files under another name, so that any static
// host serves them small, and none unpacks them on the way.

/**
 * @typedef {object} Manifest What `game.json` holds.
 * @property {string} title
 * @property {number} bytes Of both packs.
 * @property {string} build Changes with the packs, so that no cache mixes two builds.
 */

/**
 * @param {string} url
 * @returns {Promise<Response & { body: ReadableStream<Uint8Array<ArrayBuffer>> }>}
 */
async function get(url) {
  const response = await fetch(url, { cache: "no-cache" });
  if (!response.ok || !response.body) throw new Error(`${url.split("?")[0]} gave status ${response.status}`);
  return /** @type {Response & { body: ReadableStream<Uint8Array<ArrayBuffer>> }} */ (response);
}

/** @returns {Promise<Manifest>} */
export async function fetchManifest() {
  return (await get("game.json")).json();
}

/**
 * @param {Manifest} manifest
 * @param {(share: number) => void} onProgress
 * @returns {Promise<{ module: WebAssembly.Module, data: Uint8Array }>}
 */
export async function fetchGame(manifest, onProgress) {
  let arrived = 0;
  /** @type {(name: string) => Promise<Response>} */
  const unpack = async (name) => {
    /** @type {TransformStream<Uint8Array<ArrayBuffer>, BufferSource>} */
    const counter = new TransformStream({
      transform(chunk, next) {
        arrived += chunk.length;
        onProgress(arrived / manifest.bytes);
        next.enqueue(chunk);
      },
    });
    const { body } = await get(`${name}?${manifest.build}`);
    const bytes = body.pipeThrough(counter).pipeThrough(new DecompressionStream("gzip"));
    return new Response(bytes, { headers: { "Content-Type": "application/wasm" } });
  };
  const [module, data] = await Promise.all([
    WebAssembly.compileStreaming(unpack("game.pack")),
    unpack("data.pack").then((response) => response.arrayBuffer()),
  ]);
  return { module, data: new Uint8Array(data) };
}
