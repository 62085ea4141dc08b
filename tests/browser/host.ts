// A static host on loopback.
import { existsSync, readFileSync } from "node:fs";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";

const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
};

export class Host {
  health: "good" | "failing" | "hanging" = "good";
  private readonly server: Server = createServer(({ url }, response) => {
    if (this.health === "failing") response.writeHead(503).end("Service unavailable");
    if (this.health !== "good") return;
    const { pathname } = new URL(url ?? "", this.url);
    const file = join(this.folder, pathname.slice(this.path.length) || "index.html");
    const isFound = pathname.startsWith(this.path) && existsSync(file);
    response.writeHead(isFound ? 200 : 404, { "Content-Type": TYPES[extname(file)] ?? "text/plain" });
    response.end(isFound ? readFileSync(file) : "");
  });

  private constructor(
    public folder: string,
    private readonly path: string,
  ) {}

  /** `path` starts and ends with a slash. */
  static async serve(folder: string, path = "/"): Promise<Host> {
    const host = new Host(folder, path);
    await new Promise<void>((listening) => host.server.listen(0, "127.0.0.1", listening));
    return host;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}${this.path}`;
  }

  async stop(): Promise<void> {
    this.server.closeAllConnections();
    await new Promise((closed) => this.server.close(closed));
  }
}
