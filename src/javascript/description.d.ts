// What kilnc writes into a module. src/image/description.hpp explains it.

export type Field = [name: string, offset: number, type: Type];

export interface ViewType {
  view?: Type;
  stridedView?: Type;
  pointer?: Type;
  rank: number;
  isConst: boolean;
}

/** With neither fields nor an array, it is bytes. */
export interface SizedType {
  size: number;
  fields?: Field[];
  array?: Type;
  count?: number;
}

/** A string names a number. */
export type Type = string | ViewType | SizedType | import('./elements.js').NamedType;

export interface Kernel {
  name: string;
  rank: number;
  hasLongIndex: boolean;
  size: number;
  parameters: Field[];
}
