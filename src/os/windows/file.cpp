#include "os/file.hpp"

#include <bit>
#include <system_error>
#include <utility>

#include "os/windows/win32.hpp"

namespace kiln::os {
namespace {

HANDLE open(const std::string& path, File::Use use) {
  const DWORD access =
      GENERIC_READ | (use == File::Use::read ? FILE_WRITE_ATTRIBUTES : GENERIC_WRITE);
  const DWORD disposition = use == File::Use::read     ? OPEN_EXISTING
                            : use == File::Use::create ? CREATE_NEW
                                                       : OPEN_ALWAYS;
  return CreateFileW(wide(path).c_str(), access,
                     FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr, disposition,
                     FILE_FLAG_OPEN_REPARSE_POINT, nullptr);
}

HANDLE file(std::intptr_t handle) { return std::bit_cast<HANDLE>(handle); }

bool transfer(auto call, std::intptr_t handle, auto* bytes, std::size_t size) {
  OVERLAPPED from_start{};
  DWORD done = 0;
  return call(file(handle), bytes, static_cast<DWORD>(size), &done, &from_start) != 0 &&
         done == size;
}

}  // namespace

File::File(const std::string& path, Use use)
    : handle_(std::bit_cast<std::intptr_t>(open(path, use))) {}

File::~File() {
  if (is_locked_) UnlockFile(file(handle_), 0, 0, MAXDWORD, 0);  // Closing may take a while to.
  if (file(handle_) != INVALID_HANDLE_VALUE) CloseHandle(file(handle_));
}

// A file has its folder's permissions, and a user's own folders are private.
bool File::is_trusted() const { return file(handle_) != INVALID_HANDLE_VALUE; }

std::string File::read(std::uint64_t most_bytes) const {
  LARGE_INTEGER size{};
  if (GetFileSizeEx(file(handle_), &size) == 0 || std::cmp_greater(size.QuadPart, most_bytes))
    return {};
  std::string bytes(static_cast<std::size_t>(size.QuadPart), '\0');
  return transfer(ReadFile, handle_, bytes.data(), bytes.size()) ? bytes : "";
}

bool File::write(std::string_view bytes) const {
  return transfer(WriteFile, handle_, bytes.data(), bytes.size()) &&
         SetEndOfFile(file(handle_)) != 0;
}

void File::touch() const {
  FILETIME now{};
  GetSystemTimeAsFileTime(&now);
  SetFileTime(file(handle_), nullptr, nullptr, &now);
}

File::Lock File::try_to_lock() {
  is_locked_ = LockFile(file(handle_), 0, 0, MAXDWORD, 0) != 0;
  if (is_locked_) return Lock::taken;
  return GetLastError() == ERROR_LOCK_VIOLATION ? Lock::busy : Lock::failed;
}

void make_private_directory(const std::string& path) {
  std::error_code ignored;
  std::filesystem::create_directories(path, ignored);
}

bool may_write(std::uint64_t /*bytes*/) { return true; }

}  // namespace kiln::os
