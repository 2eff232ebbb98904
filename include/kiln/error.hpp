// The exceptions that kiln throws. Data and accelerators outlive all but DeviceError.
#pragma once

#include <stdexcept>

namespace kiln {

/// The base of all of them.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A call was given something that it cannot use. It did nothing.
class InvalidArgument : public Error {
 public:
  using Error::Error;
};

/// The device has no room for an allocation.
class OutOfMemory : public Error {
 public:
  using Error::Error;
};

/// A back end was asked for, and this machine or this build does not have it.
class BackendUnavailable : public Error {
 public:
  using Error::Error;
};

/// A kernel needs something that its device lacks.
class UnsupportedFeature : public Error {
 public:
  using Error::Error;
};

/// The program holds no code for a kernel, because kilnc did not build it.
class MissingKernel : public Error {
 public:
  using Error::Error;
};

/// A kernel threw, aborted or failed a check. The next wait that depends on it reports it.
class KernelFault : public Error {
 public:
  using Error::Error;
};

/// The device or its driver failed.
class DeviceError : public Error {
 public:
  using Error::Error;
};

/// The device was taken away, with all its memory. Every later call on the accelerator throws this
/// too. The context can open a new one, except on `cuda`, where the program must be restarted.
class DeviceLost : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

/// A call would have to block where a page may not. Its message names the form to await instead.
class CannotBlock : public Error {
 public:
  using Error::Error;
};

}  // namespace kiln
