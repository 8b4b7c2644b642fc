// One etcd member on loopback, as scripts/test unpacks it.

import assert from "node:assert/strict";
import { join } from "node:path";

import { eventually, freePorts, sourceFolder, start, temporaryFolder } from "./programs.js";

export async function startEtcd() {
  const [clients, peers] = (await freePorts(2)).map((port) => `http://127.0.0.1:${port}`);
  const member = start(join(sourceFolder, "build/tools/usr/bin/etcd"), [
    `--data-dir=${temporaryFolder()}/etcd`,
    `--listen-client-urls=${clients}`,
    `--advertise-client-urls=${clients}`,
    `--listen-peer-urls=${peers}`,
    `--initial-advertise-peer-urls=${peers}`,
    `--initial-cluster=default=${peers}`,
  ]);
  await eventually("etcd answers", () =>
    fetch(`${clients}/health`).then(
      (reply) => reply.ok,
      () => false,
    ),
  );

  async function call(method, request) {
    const reply = await fetch(`${clients}/v3/kv/${method}`, {
      method: "POST",
      body: JSON.stringify(request),
    });
    assert.ok(reply.ok, `etcd's ${method} got ${reply.status}`);
    return reply.json();
  }
  return {
    journal: `${clients.replace("http", "etcd")}/greenroom`,
    stop: () => member.stop(),
    /** Every key with its value, both in base64. */
    async pairs() {
      const { kvs } = await call("range", { key: "AA==", range_end: "AA==" });
      return kvs.map(({ key, value }) => ({ key, value }));
    },
    async put(pairs) {
      for (const pair of pairs) await call("put", pair);
    },
  };
}
