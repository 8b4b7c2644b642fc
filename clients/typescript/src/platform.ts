// What browsers have always had, and Node.js only lately.

export async function webSocketClass(): Promise<typeof WebSocket> {
  return typeof WebSocket === "undefined" ? (await import("ws")).WebSocket : WebSocket;
}

export async function webCrypto(): Promise<Crypto> {
  return typeof crypto === "undefined" ? (await import("crypto")).webcrypto : crypto;
}
