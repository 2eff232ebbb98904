export { open } from './accelerator.js';
export * from './algorithms.js';
export { defineType } from './elements.js';
export {
  BackendUnavailable,
  DeviceError,
  DeviceLost,
  InvalidArgument,
  KernelFault,
  KilnError,
  MissingKernel,
  OutOfMemory,
  UnsupportedFeature,
} from './errors.js';
export { defineModule } from './kernels.js';
export { copy } from './views.js';
