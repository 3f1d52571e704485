// The join link: `#server=HOST:PORT`, and `&trust=HASH,HASH` for a self-signed certificate.

/**
 * @typedef {object} Link
 * @property {string} server
 * @property {string[]} trust The certificates' SHA-256 hashes, in hexadecimal.
 */

const HASH = /^[0-9a-f]{64}$/i;
const SERVER = /^(\w[\w.-]*|\[[0-9a-f:.]+\]):\d{1,5}$/i;

/**
 * Throws what to tell the player if the link is not whole.
 * @param {string} fragment
 * @returns {Link}
 */
export function readLink(fragment) {
  const values = new URLSearchParams(fragment.slice(1));
  const server = values.get("server");
  if (server === null) {
    throw new Error("this address names no server; open the whole join link that the server printed");
  }
  const trust = values.get("trust")?.split(",") ?? [];
  if (!SERVER.test(server) || !trust.every((hash) => HASH.test(hash))) {
    throw new Error("the join link is damaged or cut short; copy all of it");
  }
  return { server, trust };
}

/**
 * The link's hashes, and the present ones if the game's server serves this page.
 * @param {Link} link
 * @returns {Promise<string[]>}
 */
export async function trustedHashes(link) {
  if (link.trust.length === 0) return [];
  try {
    const response = await fetch("trust.json", { cache: "no-store", signal: AbortSignal.timeout(2000) });
    /** @type {string[]} */
    const present = await response.json();
    return [...link.trust, ...present.filter((hash) => HASH.test(hash))];
  } catch {
    return link.trust;
  }
}
