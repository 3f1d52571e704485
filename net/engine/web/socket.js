// One WebTransport session, which the game polls.

// Close codes, as in `socket/close.rs` of fyrox-naia-core.
const TIMED_OUT = 2;
const UNREACHABLE = 3;
/** Datagrams that may wait for the game. Further ones are dropped, as by a full socket. */
const MOST_RECEIVED = 1024;
/** Datagrams that may wait to be sent. Further ones would be stale when they left. */
const MOST_UNSENT = 64;

/**
 * @param {string} hash
 * @returns {WebTransportHash}
 */
function certificateHash(hash) {
  const bytes = Uint8Array.from(hash.match(/../g) ?? [], (pair) => parseInt(pair, 16));
  return { algorithm: "sha-256", value: bytes };
}

export class Socket {
  hasOpened = false;
  /** @type {number | undefined} */
  closeCode;
  closeText = "";
  /** @type {WebTransport | undefined} */
  #transport;
  /** @type {WritableStreamDefaultWriter<Uint8Array> | undefined} */
  #writer;
  /** @type {Uint8Array[]} */
  #received = [];

  /**
   * @param {string} address
   * @param {Promise<string[]>} hashes With none, the certificate must come from an authority.
   */
  constructor(address, hashes) {
    this.#run(address, hashes).catch(() => {
      // A page is never told why a handshake failed.
      const cause = `${address} is down, a firewall blocks UDP, or the join link is too old`;
      this.#end(this.hasOpened ? TIMED_OUT : UNREACHABLE, cause);
    });
  }

  /**
   * @param {string} address
   * @param {Promise<string[]>} hashes
   * @returns {Promise<void>}
   */
  async #run(address, hashes) {
    const pins = (await hashes).map(certificateHash);
    if (this.closeCode !== undefined) return;
    const options = pins.length > 0 ? { serverCertificateHashes: pins } : {};
    const transport = new WebTransport(`https://${address}/`, options);
    this.#transport = transport;
    const [closed] = await Promise.all([transport.closed, this.#open(transport)]);
    this.#end(closed.closeCode ?? 0, closed.reason ?? "");
  }

  /**
   * @param {WebTransport} transport
   * @returns {Promise<void>}
   */
  async #open(transport) {
    await transport.ready;
    /** @type {WebTransportDatagramDuplexStream & { createWritable?: () => WritableStream }} */
    const datagrams = transport.datagrams;
    // What arrives during a long frame must wait, not push out what came before it.
    datagrams.incomingHighWaterMark = MOST_RECEIVED;
    // Safari has only the first, and Chrome only the second.
    this.#writer = (datagrams.createWritable?.() ?? datagrams.writable).getWriter();
    this.hasOpened = true;
    // `closed` tells why the reading has ended.
    this.#read(datagrams.readable.getReader()).catch(() => {});
  }

  /**
   * @param {ReadableStreamDefaultReader<Uint8Array>} reader
   * @returns {Promise<void>}
   */
  async #read(reader) {
    for (let next = await reader.read(); !next.done; next = await reader.read()) {
      if (this.#received.length < MOST_RECEIVED) this.#received.push(next.value);
    }
  }

  /**
   * @param {number} code
   * @param {string} text
   * @returns {void}
   */
  #end(code, text) {
    if (this.closeCode === undefined) [this.closeCode, this.closeText] = [code, text];
  }

  /** @returns {Uint8Array | undefined} */
  receive() {
    return this.#received.shift();
  }

  /**
   * @param {Uint8Array} datagram A view of the game's memory, and so copied.
   * @returns {void}
   */
  send(datagram) {
    if (this.#writer && (this.#writer.desiredSize ?? 0) > -MOST_UNSENT) {
      this.#writer.write(datagram.slice()).catch(() => {});
    }
  }

  /**
   * @param {number} closeCode
   * @param {string} reason
   * @returns {void}
   */
  close(closeCode, reason) {
    if (this.closeCode === undefined) this.#transport?.close({ closeCode, reason });
    this.#end(closeCode, reason);
  }
}
