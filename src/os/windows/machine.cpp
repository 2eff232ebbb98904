#include "os/machine.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "os/windows/win32.hpp"

namespace kiln::os {
namespace {

MEMORYSTATUSEX memory_status() {
  MEMORYSTATUSEX status{};
  status.dwLength = sizeof status;
  GlobalMemoryStatusEx(&status);
  return status;
}

}  // namespace

int usable_cores() {
  DWORD_PTR own = 0;
  DWORD_PTR all = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &own, &all);
  // A mask covers one group of up to 64 cores.
  if (own != all) return std::popcount(own);
  return std::max(1, static_cast<int>(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS)));
}

std::string processor_name() {
  std::array<wchar_t, 128> name{};
  DWORD bytes = sizeof name;
  if (RegGetValueW(HKEY_LOCAL_MACHINE, LR"(HARDWARE\DESCRIPTION\System\CentralProcessor\0)",
                   L"ProcessorNameString", RRF_RT_REG_SZ, nullptr, name.data(),
                   &bytes) != ERROR_SUCCESS) {
    return "CPU";
  }
  std::string text = narrow(name.data());
  return text.erase(text.find_last_not_of(' ') + 1);
}

// Both count the page file, as Linux's count swap.
std::int64_t host_memory_bytes() {
  static const auto bytes = static_cast<std::int64_t>(memory_status().ullTotalPageFile);
  return bytes;
}

std::int64_t available_host_memory_bytes() {
  return static_cast<std::int64_t>(memory_status().ullAvailPageFile);
}

}  // namespace kiln::os
