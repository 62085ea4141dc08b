// Reads a file that is dropped on a buffer or a texture, or chosen for one.

interface InputFile {
  /** Of a picture, four for each pixel. */
  bytes?: Uint8Array | Uint8ClampedArray;
  text?: string;
  width?: number;
  height?: number;
}

/** With `longestSide`, the file must be a picture. Gives nothing if the event has no file, and throws a clause. */
export async function takeInputFile(
  event: Event,
  limit: number,
  longestSide?: number,
): Promise<InputFile | undefined> {
  const chooser = event.target instanceof HTMLInputElement ? event.target : undefined;
  const file = (event instanceof DragEvent ? event.dataTransfer : chooser)?.files?.[0];
  if (!file) return;
  // The same file may be chosen again.
  if (chooser?.type === "file") chooser.value = "";
  if (longestSide) return decode(file, longestSide);
  if (file.size > limit) throw `it is larger than ${limit >> 20} MB`;
  const isText = /\.(txt|csv|json)$/i.test(file.name);
  return isText ? { text: await file.text() } : { bytes: new Uint8Array(await file.arrayBuffer()) };
}

async function decode(file: File, longestSide: number): Promise<InputFile> {
  const whole = await createImageBitmap(file, { colorSpaceConversion: "none" }).catch(() => {
    throw "it is not a picture that this browser can read";
  });
  const scale = Math.min(1, longestSide / Math.max(whole.width, whole.height));
  const scaled = (side: number) => Math.max(1, Math.round(side * scale));
  const [width, height] = [scaled(whole.width), scaled(whole.height)];
  const size = { resizeWidth: width, resizeHeight: height, resizeQuality: "high" } as const;
  const fitted = scale < 1 ? await createImageBitmap(file, { colorSpaceConversion: "none", ...size }) : whole;
  const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  context?.drawImage(fitted, 0, 0, width, height);
  whole.close();
  return { bytes: context?.getImageData(0, 0, width, height).data, width, height };
}
