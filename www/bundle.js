// Bundles the page's scripts and styles into target/www, from where Trunk copies them.
import { rmSync } from "node:fs";
import { build } from "esbuild";

rmSync("target/www", { recursive: true, force: true });
await build({
  entryPoints: {
    "assets/boot": "www/boot.ts",
    "assets/editor": "www/editor.ts",
    "assets/libraries": "www/libraries.ts",
    // The same script, under a name that tells the workers apart in a debugger.
    "assets/verifier-boot": "www/worker-boot.ts",
    "assets/worker-boot": "www/worker-boot.ts",
    "assets/style": "www/style/index.css",
    "service-worker": "www/service-worker/index.ts",
  },
  outdir: "target/www",
  external: ["./editor.js", "./libraries.js", "./page.js", "./worker.js"],
  bundle: true,
  minify: true,
  format: "esm",
  legalComments: "eof",
});
