// Writes the files that the binary embeds. usage: node bundle.js FOLDER
import { build } from "esbuild";
import { argv } from "node:process";

await build({
  entryPoints: { app: "src/main.tsx", index: "src/index.html", icon: "src/icon.svg" },
  loader: { ".html": "copy", ".svg": "copy" },
  outdir: argv[2],
  bundle: true,
  minify: true,
  target: ["chrome111", "firefox121", "safari16.4"],
  legalComments: "eof",
  logLevel: "warning",
});
