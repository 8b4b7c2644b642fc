// As much of two modules of Node.js as platform.ts uses.

declare module "ws" {
  export const WebSocket: typeof globalThis.WebSocket;
}

declare module "crypto" {
  export const webcrypto: Crypto;
}
