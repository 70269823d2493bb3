import { createTheme, type CSSVariablesResolver } from "@mantine/core";

const fontFamily = "'Inter Variable', system-ui, sans-serif";

export const theme = createTheme({
  primaryColor: "indigo",
  primaryShade: { light: 8, dark: 7 },
  defaultRadius: "md",
  cursorType: "pointer",
  respectReducedMotion: true,
  fontFamily,
  headings: { fontFamily, fontWeight: "650" },
  components: {
    Badge: {
      defaultProps: {
        variant: "light",
        radius: "sm",
        tt: "none",
        fw: 600,
        lts: 0,
        miw: "max-content",
      },
    },
    Checkbox: { defaultProps: { radius: "sm" } },
  },
});

export const cssVariables: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    "--page": "#f6f7f9",
    "--line": "#e3e6ea",
    "--tint": "#f3f5fd",
    "--track": "#e3e6ea",
    "--mantine-color-placeholder": "#767e8a",
    "--good": "#087f5b",
    "--bad": "#c2410c",
    "--caution": "#946200",
    "--mantine-color-text": "#1a1d23",
    "--mantine-color-dimmed": "#5f6773",
    "--mantine-color-error": "#c92a2a",
  },
  dark: {
    "--page": "#1a1a1a",
    "--line": "#383838",
    "--tint": "#292c3a",
    "--track": "#101010",
    "--mantine-color-placeholder": "#949494",
    "--good": "#4fd6a5",
    "--bad": "#ff9d6b",
    "--caution": "#f2c14e",
    "--mantine-color-text": "#e2e2e2",
    "--mantine-color-dimmed": "#a0a0a0",
    "--mantine-color-error": "#ff8787",
  },
});
