#include "backends/opencl/devices.hpp"

#include <CL/cl_ext.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include "image/warp.hpp"
#include "kiln/error.hpp"
#include "support/format.hpp"

namespace kiln::opencl {
namespace {

constexpr cl_uint nvidia_vendor = 0x10DE;
constexpr cl_uint first_nvidia_to_add_doubles = 6;  ///< Atomically. A major compute capability.
constexpr cl_uint first_nvidia_to_wait_for_lanes = 7;
constexpr cl_uint first_nvidia_to_convert_pairs = 8;

/// Drivers and emulated barriers take a little shared memory of their own.
constexpr std::int64_t reserved_shared_bytes = 128;

/// PoCL reports the least that OpenCL allows, yet on a CPU it passes parameters in memory of any
/// size.
constexpr std::size_t pocl_parameter_bytes = 4096;

/// Where a value is needed after a barrier, this PoCL may load it again instead of keeping it,
/// though the memory has changed. It leaves volatile loads alone.
constexpr int first_pocl_to_repeat_loads = 7;

/// A sub-group that holds a whole warp needs no shared memory for it.
constexpr std::array<std::uint32_t, 5> sub_group_sizes_by_preference{threads_in_warp, 64, 16, 8, 4};

class Describer {
 public:
  Describer(const Api& api, cl_platform_id platform, cl_device_id id)
      : api_(api), platform_(platform), id_(id), extensions_(text(CL_DEVICE_EXTENSIONS) + " ") {}

  DeviceInfo run() const {
    if (const std::string_view flaw = find_flaw(); !flaw.empty()) {
      throw BackendUnavailable(format("{} {}", text(CL_DEVICE_NAME), flaw));
    }
    const Target described = target();
    return {.platform = platform_,
            .id = id_,
            .properties = properties(described),
            .target = described,
            .group_axis_limits = group_axis_limits(),
            .largest_allocation = get<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE),
            .build_options = build_options("CL1.2"),
            .newer_build_options = build_options(newer_language())};
  }

 private:
  template <class T>
  T get(cl_device_info name) const {
    return query<T>(api_.clGetDeviceInfo, id_, name);
  }
  std::string text(cl_device_info name) const { return get<std::string>(name); }
  bool is_true(cl_device_info name) const { return get<cl_bool>(name) != CL_FALSE; }
  bool is_of(cl_device_type type) const {
    return (get<cl_device_type>(CL_DEVICE_TYPE) & type) != 0;
  }

  /// Intel's emulator of FPGAs calls itself an accelerator, and comes with its driver for the CPU.
  bool is_cpu() const {
    return is_of(CL_DEVICE_TYPE_CPU) ||
           (is_of(CL_DEVICE_TYPE_ACCELERATOR) &&
            text(CL_DEVICE_NAME).find("Emulation") != std::string::npos);
  }

  std::string platform_name() const {
    return query<std::string>(api_.clGetPlatformInfo, platform_,
                              cl_platform_info{CL_PLATFORM_NAME});
  }

  bool is_pocl_on_cpu() const {
    return is_cpu() && platform_name() == "Portable Computing Language";
  }

  int driver_major_version() const {
    const std::string version = text(CL_DRIVER_VERSION);
    int major = 0;
    std::from_chars(version.data(), version.data() + version.size(), major);
    return major;
  }

  bool has(const std::string& extension) const {
    return extensions_.find(extension + " ") != std::string::npos;
  }

  bool has_float_ability(cl_device_fp_config ability) const {
    return (get<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG) & ability) != 0;
  }

  std::string_view find_flaw() const {
    if (!is_true(CL_DEVICE_AVAILABLE)) return "is not available";
    if (!is_true(CL_DEVICE_COMPILER_AVAILABLE)) return "has no compiler";
    if (text(CL_DEVICE_OPENCL_C_VERSION) < "OpenCL C 1.2") return "is older than OpenCL C 1.2";
    if (!is_true(CL_DEVICE_ENDIAN_LITTLE)) return "is big-endian";
    if (text(CL_DEVICE_PROFILE) == "FULL_PROFILE") return {};
    if (!has("cles_khr_int64")) return "has no 64-bit integers";
    if (!has_float_ability(CL_FP_ROUND_TO_NEAREST)) return "rounds floats towards zero";
    if (!has_float_ability(CL_FP_INF_NAN)) return "has no infinities or NaNs";
    return {};
  }

  std::string build_options(std::string_view language) const {
    const bool can_round = has_float_ability(CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);
    return format("-cl-std={} -w{}", language,
                  can_round ? " -cl-fp32-correctly-rounded-divide-sqrt" : "");
  }

  /// One that has sub-groups, or nothing. A device of OpenCL 3 may give 1.2 as its language's
  /// version, yet it always takes 3.0.
  std::string_view newer_language() const {
    if (text(CL_DEVICE_VERSION) >= "OpenCL 3") return "CL3.0";
    return text(CL_DEVICE_OPENCL_C_VERSION) >= "OpenCL C 2" ? "CL2.0" : "";
  }

  /// OpenCL 2 has all of them, and 3 lists those that a device has.
  bool has_device_fences() const {
    if (newer_language() != "CL3.0") return !newer_language().empty();
    constexpr cl_device_info fence_capabilities = 0x1064;
    constexpr cl_bitfield acquire_release = 1 << 1;
    constexpr cl_bitfield device_scope = 1 << 5;
    return (~get<cl_bitfield>(fence_capabilities) & (acquire_release | device_scope)) == 0;
  }

  /// A size that a kernel can demand of its sub-groups, if they can serve warps, or else zero.
  std::uint32_t sub_group_size() const {
    if (!has("cl_khr_subgroups") || !has("cl_khr_subgroup_shuffle") ||
        !has("cl_khr_subgroup_ballot") || !has("cl_intel_required_subgroup_size") ||
        newer_language().empty()) {
      return 0;
    }
    std::array<std::size_t, 64> sizes{};
    if (api_.clGetDeviceInfo(id_, CL_DEVICE_SUB_GROUP_SIZES_INTEL, sizeof sizes, sizes.data(),
                             nullptr) != CL_SUCCESS) {
      // PoCL does not list its sizes, but on a CPU it makes sub-groups of the size demanded.
      return is_pocl_on_cpu() ? threads_in_warp : 0;
    }
    const auto* best = std::ranges::find_first_of(sub_group_sizes_by_preference, sizes);
    return best == sub_group_sizes_by_preference.end() ? 0 : *best;
  }

  DeviceProperties properties(const Target& described) const {
    std::vector<Feature> missing;
    if (!described.has_wide_atomics) missing.push_back(Feature::atomics_64);
    if (!has("cl_khr_fp64")) missing.push_back(Feature::doubles);
    return {
        .name = text(CL_DEVICE_NAME),
        .kind = is_cpu() ? DeviceKind::software : DeviceKind::gpu,
        .architecture = "OpenCL C 1.2",
        .driver = format("{} {}", platform_name(), text(CL_DRIVER_VERSION)),
        .memory_bytes = get<cl_long>(CL_DEVICE_GLOBAL_MEM_SIZE),
        .compute_units = get<cl_int>(CL_DEVICE_MAX_COMPUTE_UNITS),
        .warp_size = threads_in_warp,
        .max_group_size = static_cast<int>(get<std::size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE)),
        .shared_bytes_per_group = get<cl_long>(CL_DEVICE_LOCAL_MEM_SIZE) - reserved_shared_bytes,
        .missing_features = missing};
  }

  /// The driver, and not PoCL on the same GPU.
  bool is_nvidia() const {
    return get<cl_uint>(CL_DEVICE_VENDOR_ID) == nvidia_vendor &&
           has("cl_nv_device_attribute_query");
  }

  std::uint32_t spare_shared_bytes() const {
    if (is_nvidia()) return targets::spare_shared_bytes_on_nvidia;
    return static_cast<std::uint32_t>(std::min<cl_ulong>(get<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE),
                                                         targets::Gpu{}.spare_shared_bytes));
  }

  Target target() const {
    return {
        .parameter_bytes = is_pocl_on_cpu() ? pocl_parameter_bytes
                                            : get<std::size_t>(CL_DEVICE_MAX_PARAMETER_SIZE),
        .shared_bytes = get<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE),
        .has_doubles = has("cl_khr_fp64"),
        .has_wide_atomics =
            has("cl_khr_int64_base_atomics") && has("cl_khr_int64_extended_atomics"),
        .has_float_atomics = is_nvidia() && get<cl_uint>(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) >=
                                                first_nvidia_to_add_doubles,
        .has_ptx_warps = is_nvidia() && get<cl_uint>(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) >=
                                            first_nvidia_to_wait_for_lanes,
        .converts_pairs = is_nvidia() && get<cl_uint>(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) >=
                                             first_nvidia_to_convert_pairs,
        .has_fma = has_float_ability(CL_FP_FMA),
        .rounds_quotients = has_float_ability(CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT),
        .has_device_fences = has_device_fences(),
        .is_nvidia = is_nvidia(),
        .is_cpu = is_cpu(),
        .repeats_loads = is_pocl_on_cpu() && driver_major_version() >= first_pocl_to_repeat_loads,
        .sub_group_size = sub_group_size(),
        .gpu = {.spare_shared_bytes = spare_shared_bytes()}};
  }

  runtime::GroupShape group_axis_limits() const {
    std::vector<std::size_t> sizes(std::max(get<cl_uint>(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS), 3U),
                                   1);
    check(api_.clGetDeviceInfo(id_, CL_DEVICE_MAX_WORK_ITEM_SIZES,
                               sizes.size() * sizeof(std::size_t), sizes.data(), nullptr),
          "describe a device");
    runtime::GroupShape limits{};
    std::copy_n(sizes.begin(), limits.size(), limits.begin());
    return limits;
  }

  const Api& api_;
  cl_platform_id platform_;
  cl_device_id id_;
  std::string extensions_;
};

/// `list(room, handles, count)` is clGetPlatformIDs or clGetDeviceIDs.
template <class Handle>
std::vector<Handle> list_handles(std::string_view action, auto list) {
  cl_uint count = 0;
  const cl_int status = list(0, nullptr, &count);
  if (status == CL_PLATFORM_NOT_FOUND_KHR || status == CL_DEVICE_NOT_FOUND) return {};
  check(status, action);
  std::vector<Handle> handles(count);
  if (count != 0) check(list(count, handles.data(), nullptr), action);
  return handles;
}

}  // namespace

std::vector<DeviceInfo> find_devices(const Api& api) {
  std::vector<DeviceInfo> found;
  std::vector<std::string> failures;
  const auto attempt = [&](auto step) {
    try {
      step();
    } catch (const Error& error) {
      failures.emplace_back(error.what());
    }
  };
  const auto add_devices_of = [&](cl_platform_id platform) {
    const auto list = [&](cl_uint room, cl_device_id* handles, cl_uint* count) {
      return api.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, room, handles, count);
    };
    for (cl_device_id id : list_handles<cl_device_id>("list a platform's devices", list)) {
      attempt([&] { found.push_back(Describer(api, platform, id).run()); });
    }
  };
  attempt([&] {
    for (cl_platform_id platform :
         list_handles<cl_platform_id>("list its platforms", api.clGetPlatformIDs)) {
      attempt([&] { add_devices_of(platform); });
    }
  });
  if (!found.empty()) return found;
  throw BackendUnavailable(failures.empty()
                               ? "no OpenCL driver has a device. Install your GPU's, or PoCL"
                               : join(failures, "; "));
}

}  // namespace kiln::opencl
