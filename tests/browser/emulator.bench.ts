// Prints how fast the page's worker draws the raymarch example, the messages included.
import { example, test } from "./playground.ts";

/** Runs in the page. Each strip counts with the least of its times, which a busy machine disturbs least. */
async function draw({ script, session }: { script: string; session: object }): Promise<number> {
  const worker = new Worker(script, { type: "module" });
  const reply = () =>
    new Promise<string>((resolve) => {
      worker.onmessage = ({ data }) => resolve(data);
    });
  await reply();
  const strips = new Map<number, { instructions: number; milliseconds: number }>();
  for (let turn = 0; turn < 16 * 20; turn++) {
    const row = (turn % 16) * 16;
    const start = performance.now();
    worker.postMessage(JSON.stringify({ session: turn === 0 ? session : null, request: { Draw: row } }));
    const answer = await reply();
    const milliseconds = Math.min(performance.now() - start, strips.get(row)?.milliseconds ?? Infinity);
    strips.set(row, { instructions: JSON.parse(answer).Ok.lane_instructions, milliseconds });
  }
  const sum = (field: "instructions" | "milliseconds") =>
    [...strips.values()].reduce((total, strip) => total + strip[field], 0);
  return sum("instructions") / sum("milliseconds") / 1000;
}

test("emulator", async ({ lab }) => {
  const started = lab.page.waitForEvent("worker");
  await lab.open();
  const session = { source: example("raymarch.nir"), run: { listing: example("raymarch.mesa.asm") } };
  const speed = await lab.page.evaluate(draw, { script: (await started).url(), session });
  console.log(`emulator in Chromium: ${Math.round(speed)} million lane-instructions a second`);
});
