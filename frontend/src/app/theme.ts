import { createTheme, type CSSVariablesResolver } from "@mantine/core";

const fontFamily = "'Inter Variable', system-ui, sans-serif";

// The list itself scrolls. A scroll area around it would be a region that no keyboard can reach.
const OPTION_LIST = {
  defaultProps: { withScrollArea: false },
  styles: { options: { maxHeight: "min(400px, 45vh)", overflowY: "auto" } },
};

export const theme = createTheme({
  primaryColor: "indigo",
  primaryShade: 8,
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
    CloseButton: { defaultProps: { "aria-label": "Close" } },
    Checkbox: { defaultProps: { radius: "sm" } },
    // The placeholder would be a child of the menu that is not a menu item, which ARIA forbids.
    Menu: { defaultProps: { withInitialFocusPlaceholder: false, shadow: "md" } },
    Modal: { styles: { title: { fontWeight: 650, lineHeight: 1.3, overflowWrap: "anywhere" } } },
    Combobox: { defaultProps: { shadow: "md" } },
    Autocomplete: OPTION_LIST,
    MultiSelect: OPTION_LIST,
    Select: OPTION_LIST,
    TagsInput: OPTION_LIST,
  },
});

// Mantine's darkest shade of these is too pale to read on their lightest, as badges and alerts set it.
const READABLE_TINTS = Object.fromEntries(
  ["red", "orange", "yellow", "green", "teal", "cyan", "blue", "grape"].flatMap((colour) => {
    const ink = `color-mix(in srgb, var(--mantine-color-${colour}-9) 68%, black)`;
    return [
      [`--mantine-color-${colour}-light-color`, ink],
      [`--mantine-color-${colour}-text`, ink],
    ];
  }),
);

export const cssVariables: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    ...READABLE_TINTS,
    "--page": "#f6f7f9",
    "--line": "#e3e6ea",
    "--tint": "#f3f5fd",
    "--track": "#e3e6ea",
    "--mantine-color-placeholder": "#6b7380",
    "--good": "#077553",
    "--bad": "#c2410c",
    "--caution": "#8a5b00",
    "--mantine-color-text": "#1a1d23",
    "--mantine-color-dimmed": "#5f6773",
    "--mantine-color-error": "#c92a2a",
  },
  dark: {
    "--page": "#1a1a1a",
    "--line": "#383838",
    "--tint": "#292c3a",
    "--track": "#101010",
    "--mantine-color-placeholder": "#9c9c9c",
    "--good": "#4fd6a5",
    "--bad": "#ff9d6b",
    "--caution": "#f2c14e",
    "--mantine-color-text": "#e2e2e2",
    "--mantine-color-dimmed": "#a6a6a6",
    "--mantine-color-anchor": "#91a7ff",
    "--mantine-color-indigo-light-color": "#bac8ff",
    "--mantine-color-red-light": "#4a2023",
    "--mantine-color-error": "#ff8787",
  },
});
