import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";

import { precompress } from "./precompress.js";

export default defineConfig({
  plugins: [react(), precompress()],
  resolve: { tsconfigPaths: true },
  build: {
    // The server's content security policy refuses fonts in data: URLs.
    assetsInlineLimit: 0,
    rolldownOptions: {
      output: {
        // What many pages share goes in one file, since dozens of small ones compress badly.
        codeSplitting: {
          groups: [
            { name: "shell", tags: ["$initial"] },
            {
              name: "kit",
              test: /@mantine|@floating-ui|src.api|src.shared.(?!charts|components.histogram)/,
              minShareCount: 6,
            },
          ],
        },
      },
    },
  },
  // The Host header is kept, since the server refuses an Origin that differs from it.
  server: { proxy: { "/api": { target: "http://127.0.0.1:8000", changeOrigin: false } } },
  test: {
    testTimeout: 30_000,
    unstubGlobals: true,
    projects: [
      { extends: true, test: { name: "modules", include: ["src/**/*.test.ts"] } },
      {
        extends: true,
        test: {
          name: "pages",
          include: ["src/**/*.test.tsx"],
          environment: "jsdom",
          setupFiles: ["src/testing/setup.ts"],
        },
      },
    ],
  },
});
