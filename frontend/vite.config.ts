import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";

export default defineConfig({
  plugins: [react()],
  resolve: { tsconfigPaths: true },
  // The server's content security policy refuses fonts in data: URLs.
  build: { assetsInlineLimit: 0 },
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
