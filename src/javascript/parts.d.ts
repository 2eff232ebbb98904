// scripts/lib/assemble_package.py generates parts.js.

/** The compiler_identity that the package was built with. */
export const identity: string;
/** Each is a file that has been compressed, and then written in Base64. */
export const parts: Record<string, () => Promise<{ default: string }>>;
/** Emscripten's JavaScript for the run time, which fills in the module. */
export function loadGlue(): Promise<{ default: (module: object) => void }>;
