// A static host on loopback, for tests that change what is deployed.
import { existsSync, readFileSync } from "node:fs";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";

const TYPES: Record<string, string> = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };

export class Host {
  private readonly server: Server = createServer(({ url }, response) => {
    const { pathname } = new URL(url ?? "", this.url);
    const file = join(this.folder, pathname === "/" ? "index.html" : pathname);
    response.writeHead(existsSync(file) ? 200 : 404, {
      "Content-Type": TYPES[extname(file)] ?? "text/plain",
    });
    response.end(existsSync(file) ? readFileSync(file) : "");
  });

  private constructor(public folder: string) {}

  static async serve(folder: string): Promise<Host> {
    const host = new Host(folder);
    await new Promise<void>((listening) => host.server.listen(0, "127.0.0.1", listening));
    return host;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/`;
  }

  async stop(): Promise<void> {
    this.server.closeAllConnections();
    await new Promise((closed) => this.server.close(closed));
  }
}
