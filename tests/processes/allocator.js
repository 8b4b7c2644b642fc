import { createServer } from "node:http";
import { text } from "node:stream/consumers";

import { listen } from "./programs.js";

/** A webhook allocator that has a server for every match, and keeps the calls that it gets. */
export async function startAllocator(address) {
  const calls = [];
  const server = createServer(async (request, response) => {
    calls.push({ headers: request.headers, body: await text(request) });
    response.setHeader("Connection", "close");
    const ports = { game: 7777, voice: 7778 };
    response.end(JSON.stringify({ id: "gs-41", host: "192.0.2.7", ports, data: { map: "ice" } }));
  });
  return { url: `${await listen(server, address)}/allocate`, calls, stop: () => server.close() };
}
