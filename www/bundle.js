// Bundles the page's scripts, styles, course and docs into target/www, from where Trunk copies them.
import { rmSync } from "node:fs";
import { build } from "esbuild";
import { writeCourse } from "./site/course.js";
import { writeDocs } from "./site/docs.js";

rmSync("target/www", { recursive: true, force: true });
await build({
  entryPoints: {
    "assets/boot": "www/boot.ts",
    "assets/editor": "www/editor.ts",
    "assets/glossary": "www/glossary.ts",
    "assets/prose": "www/prose.ts",
    "docs/style": "www/style/docs.css",
    "assets/libraries": "www/libraries.ts",
    // The same script, under a name that tells the workers apart in a debugger.
    "assets/verifier-boot": "www/worker-boot.ts",
    "assets/worker-boot": "www/worker-boot.ts",
    "assets/style": "www/style/index.css",
    "service-worker": "www/service-worker/index.ts",
  },
  outdir: "target/www",
  external: ["./editor.js", "./glossary.js", "./prose.js", "./libraries.js", "./page.js", "./worker.js"],
  loader: { ".md": "text" },
  bundle: true,
  minify: true,
  format: "esm",
  legalComments: "eof",
});
writeCourse("target/www/assets/course.json");
writeDocs("target/www/docs");
