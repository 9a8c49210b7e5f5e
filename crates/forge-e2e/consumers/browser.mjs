// Opens Chromium, from PATH or $CHROMIUM. $WEB_TOOLS is the folder that has the npm packages.

import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, join } from "node:path";

export const require = createRequire(join(process.env.WEB_TOOLS, "package.json"));

export async function withBrowser(work) {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const found = process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  const executablePath = process.env.CHROMIUM ?? found.find(existsSync);
  if (!executablePath) throw new Error("the tests need Chromium on PATH: run scripts/tools");
  const browser = await require("playwright-core").chromium.launch({ executablePath });
  try {
    console.log(JSON.stringify(await work(browser)));
  } finally {
    await browser.close();
  }
}
