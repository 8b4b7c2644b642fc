// Finds a match for one player, and joins its game on `greenroom example-server` if it has one.
//
//   node find-match.js URL[,URL...] MODE PLAYER [RATING]
//
// Where the cluster has a secret, put a token in GREENROOM_TOKEN. Ctrl-C cancels the ticket.

import { Greenroom } from "greenroom-client";

const [urls, mode, player, rating = "1500"] = process.argv.slice(2);
if (!player) {
  console.error("Usage: node find-match.js URL[,URL...] MODE PLAYER [RATING]");
  process.exit(2);
}

const interrupt = new AbortController();
process.once("SIGINT", () => interrupt.abort(new Error("Interrupted.")));

const greenroom = new Greenroom({ nodes: urls.split(","), token: process.env.GREENROOM_TOKEN });
try {
  const match = await greenroom.findMatch(
    { mode, players: [{ id: player, rating: Number(rating) }] },
    { signal: interrupt.signal, onTicket: (ticket) => console.log(`${player} is ${ticket.state}`) },
  );
  const teams = match.teams.map((team) => team.players.map((seat) => seat.id).join(", "));
  console.log(`${player} plays in ${match.id}: ${teams.join(" against ")}`);

  if (match.server) {
    const own = match.teams.flatMap((team) => team.players).find((seat) => seat.id === player);
    const joined = await fetch(`http://${match.server.host}:${match.server.ports.game}/join`, {
      method: "POST",
      body: JSON.stringify({ join_token: (match.you ?? own)?.join_token }),
    });
    if (!joined.ok) throw new Error(`The game server said: ${await joined.text()}`);
    console.log(`${player} joined ${match.server.id}`);
  }
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
} finally {
  greenroom.close();
}
