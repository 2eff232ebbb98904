/// <reference lib="esnext.disposable" />

declare global {
  // These merge with WebGPU's own types, where a project has them.
  interface GPUDevice {
    label: string;
  }
  interface GPUBuffer {
    label: string;
  }
}

// --- Elements and extents

/** What a download gives for each type of number. */
export interface NumberArrays {
  i8: Int8Array<ArrayBuffer>;
  u8: Uint8Array<ArrayBuffer>;
  i16: Int16Array<ArrayBuffer>;
  u16: Uint16Array<ArrayBuffer>;
  i32: Int32Array<ArrayBuffer>;
  u32: Uint32Array<ArrayBuffer>;
  i64: BigInt64Array<ArrayBuffer>;
  u64: BigUint64Array<ArrayBuffer>;
  f16: Float32Array<ArrayBuffer>;
  bf16: Float32Array<ArrayBuffer>;
  f32: Float32Array<ArrayBuffer>;
  f64: Float64Array<ArrayBuffer>;
}
export type NumberType = keyof NumberArrays;

declare const valueType: unique symbol;

/** A struct or an array that a module exports. `Value` is its form in JavaScript. */
export interface NamedType<Name extends string = string, Value = unknown> {
  readonly name: Name;
  /** In bytes. */
  readonly size: number;
  readonly [valueType]?: Value;
}

/** What a buffer can hold. */
export type Element = NumberType | 'bool' | NamedType;

/** One element. */
export type ValueOf<E extends Element> = E extends NamedType<string, infer Value>
  ? Value
  : E extends 'bool'
    ? boolean
    : E extends 'i64' | 'u64'
      ? bigint
      : number;
type Given<E extends Element> = E extends 'i64' | 'u64' ? number | bigint : ValueOf<E>;

/** Elements, row by row. */
export type ArrayOf<E extends Element> = E extends NumberType ? NumberArrays[E] : ValueOf<E>[];

interface TypedArrays {
  Int8Array: 'i8';
  Uint8Array: 'u8';
  Uint8ClampedArray: 'u8';
  Int16Array: 'i16';
  Uint16Array: 'u16';
  Int32Array: 'i32';
  Uint32Array: 'u32';
  BigInt64Array: 'i64';
  BigUint64Array: 'u64';
  Float16Array: 'f16';
  Float32Array: 'f32';
  Float64Array: 'f64';
}
type TypedArray<Name extends keyof TypedArrays> = { readonly [Symbol.toStringTag]: Name };
type NamesFor<E> = { [Name in keyof TypedArrays]: TypedArrays[Name] extends E ? Name : never }[keyof TypedArrays];

/** What an upload takes. A Float32Array also does for `f16` and `bf16`. */
export type DataFor<E extends Element> =
  | readonly Given<E>[]
  | (E extends NumberType ? TypedArray<NamesFor<E> | (E extends 'f16' | 'bf16' ? 'Float32Array' : never)> : never);

export type Rank = 1 | 2 | 3;

/** A size or a position. `x` comes first, and counts columns. */
export type Extent<R extends Rank = Rank> = R extends 1
  ? number
  : R extends 2
    ? readonly [x: number, y: number]
    : readonly [x: number, y: number, z: number];
type RankOf<X extends Extent> = X extends number ? 1 : X extends Extent<2> ? 2 : 3;
type Lower<R extends Rank> = R extends 3 ? 2 : 1;
type Axis<R extends Rank> = R extends 3 ? 'x' | 'y' | 'z' : R extends 2 ? 'x' | 'y' : never;

// --- Buffers and views

/** Elements on a device that cannot be changed through it. It owns nothing. */
export interface ReadonlyView<E extends Element = Element, R extends Rank = Rank> {
  readonly element: E;
  readonly rank: R;
  readonly extent: Extent<R>;
  /** The count of all its elements. */
  readonly length: number;
  /** On `webgpu`, where its elements are, for other code to use after `flush()`. They must lie side by side. */
  readonly gpuBinding: { buffer: GPUBuffer; offset: number; size: number };

  /** Gives its elements as they are after the work queued so far. */
  download(): Promise<ArrayOf<E>>;

  /** Without an extent, it reaches to the end. */
  subview(start: Extent<R>, extent?: Extent<R>): ReadonlyView<E, R>;
  /** The elements at one position on an axis: `slice('y', 3)` is a row, and `slice('x', 3)` a column. */
  slice(axis: Axis<R>, position: number): ReadonlyView<E, Lower<R>>;
  /** The same elements, with the axes in reverse order. */
  transposed(): ReadonlyView<E, R>;
  /** The same elements, which must lie side by side, with another extent. */
  reshape<const X extends Extent>(extent: X): ReadonlyView<E, RankOf<X>>;
  /** The same bytes as other elements. If their size differs, so does the length of a row. */
  cast<Other extends Element>(element: Other): ReadonlyView<Other, R>;
}

export interface View<E extends Element = Element, R extends Rank = Rank> extends ReadonlyView<E, R> {
  /** Replaces its elements. The data is free to change on return. */
  upload(data: DataFor<E>): void;
  readonly(): ReadonlyView<E, R>;

  subview(start: Extent<R>, extent?: Extent<R>): View<E, R>;
  slice(axis: Axis<R>, position: number): View<E, Lower<R>>;
  transposed(): View<E, R>;
  reshape<const X extends Extent>(extent: X): View<E, RankOf<X>>;
  cast<Other extends Element>(element: Other): View<Other, R>;
}

/** Owns its elements. If it is not disposed, they are freed some time after its last view is gone. */
export interface Buffer<E extends Element = Element, R extends Rank = Rank> extends View<E, R>, Disposable {
  /** Work that is queued already may still use it. */
  dispose(): void;
}

/** The two may overlap. Their extents must be equal, unless one has a single dimension. */
export function copy<E extends Element>(from: ReadonlyView<E>, to: View<NoInfer<E>>): void;

// --- Kernels

/** Takes the place of the extent, for a kernel with no index. */
export interface Groups {
  count: Extent;
  /** The threads of each. */
  size: Extent;
  /** What `kiln::dynamic_shared` gives each. */
  sharedBytes?: number;
}

export interface Kernel<Parameters extends unknown[]> {
  /** Queues a launch, on the accelerator that its views belong to. */
  (...parameters: Parameters): void;
  /** Compiles the code that this launch would run, and launches nothing. */
  warmUp(...parameters: Parameters): Promise<void>;
}

// --- Accelerators

export type Backend = 'webgpu' | 'webgl' | 'wasm';
export type Feature = 'shared_memory' | 'barriers' | 'warps' | 'atomic_reductions' | 'atomics' | 'atomics_64' | 'doubles';

/** But for the first three, each is as in C++'s AcceleratorOptions or ContextOptions. */
export interface Options {
  /** Without it, the best that works here. */
  backend?: Backend;
  /** One that other code has opened. kiln never destroys it. */
  device?: GPUDevice;
  /** Whether generated code is kept between visits, which it is by default. */
  cache?: boolean;
  checked?: boolean;
  fastMath?: boolean;
  reproducibleMath?: boolean;
  doubles?: 'exact' | 'float_pair' | 'plain_float';
  stackBytes?: number;
  heapBytes?: number;
  wasmWorkers?: number;
}

export interface Device {
  readonly name: string;
  readonly kind: 'gpu' | 'cpu' | 'software';
  readonly memoryBytes: number;
  readonly computeUnits: number;
  readonly warpSize: number;
  readonly maxGroupSize: number;
  readonly sharedBytesPerGroup: number;
  readonly features: ReadonlySet<Feature>;
}

/** An img, a video, a canvas, an ImageBitmap, a VideoFrame, or RGBA bytes as in an ImageData. */
export type Picture =
  | { readonly width: number; readonly height: number }
  | { readonly displayWidth: number; readonly displayHeight: number };

/** A canvas element or an OffscreenCanvas. */
export interface Canvas {
  width: number;
  height: number;
  getContext(kind: '2d'): unknown;
}

/** An open device. It does all that it is given in order. */
export interface Accelerator extends Disposable {
  readonly backend: Backend;
  readonly device: Device;

  /** A buffer whose bytes are all zero. */
  allocate<E extends Element, const X extends Extent>(element: E, extent: X): Buffer<E, RankOf<X>>;

  /** A buffer with a copy of the data. With an extent, the data gives it row by row. */
  upload<Name extends keyof TypedArrays, const X extends Extent = number>(
    data: TypedArray<Name>,
    extent?: X,
  ): Buffer<TypedArrays[Name], RankOf<X>>;
  upload<E extends Element, const X extends Extent = number>(
    element: E,
    data: DataFor<NoInfer<E>>,
    extent?: X,
  ): Buffer<E, RankOf<X>>;

  /** A buffer with a picture's pixels as they are now, as RGBA bytes. An element must have four. */
  picture(source: Picture): Buffer<'u32', 2>;
  picture<E extends Element>(source: Picture, element: E): Buffer<E, 2>;

  /** Gives a canvas an image's size and pixels. It resolves once the device has drawn them. */
  present(image: ReadonlyView<Element, 2>, canvas: Canvas, options?: { alpha?: boolean }): Promise<void>;

  /** The same as calling the kernel, which needs a view to tell the accelerator by. */
  launch<Parameters extends unknown[]>(kernel: Kernel<Parameters>, ...parameters: NoInfer<Parameters>): void;

  /** Resolves once all queued work is done. Like every wait, it rejects if some has failed. */
  synchronize(): Promise<void>;
  /** Resolves once the work so far is in the device's queue, ahead of what other code submits next. */
  flush(): Promise<void>;

  /** Undefined unless the back end is `webgpu`. */
  readonly gpuDevice: GPUDevice | undefined;
  /** A buffer over a GPUBuffer of that device, with STORAGE usage. `offset` is in bytes. */
  borrow<E extends Element, const X extends Extent = number>(
    element: E,
    buffer: GPUBuffer,
    options?: { offset?: number; extent?: X },
  ): Buffer<E, RankOf<X>>;

  /** Disposes its buffers too. Work that is queued already still finishes. */
  dispose(): void;
}

export function open(options?: Options): Promise<Accelerator>;

// --- Algorithms. They take views of any rank, row by row, which may overlap.

export type Operation = 'sum' | 'min' | 'max';
export type Order = 'ascending' | 'descending';
type Integers = 'i8' | 'u8' | 'i16' | 'u16' | 'i32' | 'u32';
type Indices = 'i32' | 'u32';

export function fill<E extends Element>(output: View<E>, value: Given<NoInfer<E>>): void;
/** `output[i] = first + i * step`, which are 0 and 1 by default. */
export function sequence<E extends NumberType>(output: View<E>, first?: Given<E>, step?: Given<E>): void;
/** `output[i] = input[indices[i]]` */
export function gather<E extends Element>(input: ReadonlyView<E>, indices: ReadonlyView<Indices>, output: View<NoInfer<E>>): void;
/** `output[indices[i]] = input[i]` */
export function scatter<E extends Element>(input: ReadonlyView<E>, indices: ReadonlyView<Indices>, output: View<NoInfer<E>>): void;

/** Integers are summed in 64 bits, and floats of 16 bits in 32. A NaN wins a `min` or a `max`. */
export function reduce<E extends NumberType>(input: ReadonlyView<E>, operation?: Operation): Promise<ValueOf<E>>;
/** `output[i]` is the fold of `input[0]` to `input[i]`. Sums of integers wrap around. */
export function inclusiveScan<E extends NumberType>(input: ReadonlyView<E>, output: View<NoInfer<E>>, operation?: Operation): void;
/** `output[i]` is the fold of `initial` and what is before `input[i]`. */
export function exclusiveScan<E extends NumberType>(
  input: ReadonlyView<E>,
  output: View<NoInfer<E>>,
  operation?: Operation,
  initial?: Given<E>,
): void;
/** `bins[b]` is the count of elements that equal `b`. Any other element is a KernelFault. */
export function histogram(input: ReadonlyView<Integers>, bins: View<Indices>): void;

/** Both sorts are stable and in place. NaNs come last. */
export function sort(keys: View<NumberType>, order?: Order): void;
export function sortByKey(keys: View<NumberType>, values: View, order?: Order): void;

/** Copies the elements whose flag is not zero, in order, and gives their count. */
export function copyIf<E extends Element>(
  input: ReadonlyView<E>,
  flags: ReadonlyView<Integers | 'bool'>,
  output: View<NoInfer<E>>,
): Promise<number>;
/** The same for each element that differs from the one before. */
export function unique<E extends NumberType>(input: ReadonlyView<E>, output: View<NoInfer<E>>): Promise<number>;

// --- Errors. They are those of C++, with the same messages.

export class KilnError extends Error {}
/** A call was given something that it cannot use. It did nothing. */
export class InvalidArgument extends KilnError {}
export class OutOfMemory extends KilnError {}
export class BackendUnavailable extends KilnError {}
/** A kernel needs something that its device lacks. */
export class UnsupportedFeature extends KilnError {}
/** A module was built by another version of kiln than this package. */
export class MissingKernel extends KilnError {}
/** A kernel threw, aborted or failed a check. */
export class KernelFault extends KilnError {}
export class DeviceError extends KilnError {}
/** The device was taken away, with all its memory. Open a new accelerator. */
export class DeviceLost extends DeviceError {}

export {};
