// What the runner gives harness.js.

declare const kilnHarness: {
  program: string;
  parameters: string[];
  variables: Record<string, string>;
  settings: Record<string, string>;
  reportMark: string;
  removesJspi: boolean;
  save?: string;
};
