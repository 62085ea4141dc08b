// Serves the site for all tests, from a sub-path as a static host might.
import { Host } from "./host.ts";

export default async function serveTheSite(): Promise<() => Promise<void>> {
  const host = await Host.serve("dist", "/some/sub-path/");
  process.env.IR3LAB_URL = host.url;
  return () => host.stop();
}
