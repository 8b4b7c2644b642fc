import { chromium } from "playwright-core";

import { run } from "./programs.js";

/** The one that CHROMIUM names, or else the one on the PATH. */
export async function launchChromium() {
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? (await run("sh", ["-c", "command -v chromium"])).trim(),
    args: ["--disable-gpu", "--disable-quic"],
  });
}
