// What the runner gives harness.js.

declare const kilnSettings: {
  program: string;
  parameters: string[];
  variables: Record<string, string>;
  removesJspi: boolean;
  save?: string;
};
declare function kilnReport(report: { out?: string; err?: string; status?: number; saved?: string }): void;
