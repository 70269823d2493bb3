import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { brotliCompress, gzip } from "node:zlib";

const PACKERS = {
  br: promisify(brotliCompress),
  gz: (content) => promisify(gzip)(content, { level: 9 }),
};

/** Writes .br and .gz beside each script and style sheet, packed harder than a server has time to. */
export function precompress() {
  return {
    name: "precompress",
    async writeBundle({ dir }, bundle) {
      const paths = Object.keys(bundle)
        .filter((name) => /\.(js|css)$/.test(name))
        .map((name) => join(dir, name));
      await Promise.all(
        paths.flatMap((path) =>
          Object.entries(PACKERS).map(async ([suffix, pack]) =>
            writeFile(`${path}.${suffix}`, await pack(await readFile(path))),
          ),
        ),
      );
    },
  };
}
