// Each kind of journal, as a place for nodes to run on that can be saved in a folder and loaded.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { brotliCompressSync, brotliDecompressSync } from "node:zlib";

import { startEtcd } from "../processes/etcd.js";
import { temporaryFolder } from "../processes/programs.js";

const pack = (folder, name, bytes) =>
  writeFileSync(join(folder, `${name}.br`), brotliCompressSync(bytes));
const unpack = (folder, name) => brotliDecompressSync(readFileSync(join(folder, `${name}.br`)));

export const journals = {
  /** With its write-ahead log, as a node that was killed leaves it. */
  sqlite() {
    const home = temporaryFolder();
    const files = ["greenroom.db", "greenroom.db-wal"];
    return {
      url: `sqlite:${join(home, files[0])}`,
      save: (folder) => files.forEach((name) => pack(folder, name, readFileSync(join(home, name)))),
      load: (folder) =>
        files.forEach((name) => writeFileSync(join(home, name), unpack(folder, name))),
      stop() {},
    };
  },

  async etcd() {
    const etcd = await startEtcd();
    return {
      url: etcd.journal,
      save: async (folder) => pack(folder, "keys.json", JSON.stringify(await etcd.pairs())),
      load: (folder) => etcd.put(JSON.parse(unpack(folder, "keys.json"))),
      stop: etcd.stop,
    };
  },
};
