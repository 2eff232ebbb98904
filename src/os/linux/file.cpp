#include "os/file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

namespace kiln::os {
namespace {

int open_regular(const std::string& path, File::Use use) {
  const int flags = use == File::Use::read     ? O_RDONLY
                    : use == File::Use::create ? O_WRONLY | O_CREAT | O_EXCL
                                               : O_RDWR | O_CREAT;
  const int descriptor = open(path.c_str(), flags | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW, 0644);
  struct stat status{};
  if (descriptor < 0 || (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)))
    return descriptor;
  close(descriptor);
  return -1;
}

int descriptor(std::intptr_t handle) { return static_cast<int>(handle); }

bool transfer(auto call, std::intptr_t handle, auto* bytes, std::size_t size) {
  for (std::size_t done = 0; done < size;) {
    const ssize_t count =
        call(descriptor(handle), bytes + done, size - done, static_cast<off_t>(done));
    if (count <= 0) return false;
    done += static_cast<std::size_t>(count);
  }
  return true;
}

}  // namespace

File::File(const std::string& path, Use use) : handle_(open_regular(path, use)) {}

File::~File() {
  if (is_locked_) flock(descriptor(handle_), LOCK_UN);  // A child forked meanwhile shares it.
  if (handle_ >= 0) close(descriptor(handle_));
}

bool File::is_trusted() const {
  struct stat status{};
  return fstat(descriptor(handle_), &status) == 0 &&
         (status.st_uid == geteuid() || status.st_uid == 0);
}

std::string File::read(std::uint64_t most_bytes) const {
  const off_t size = lseek(descriptor(handle_), 0, SEEK_END);
  if (size < 0 || std::cmp_greater(size, most_bytes)) return {};
  std::string bytes(static_cast<std::size_t>(size), '\0');
  return transfer(pread, handle_, bytes.data(), bytes.size()) ? bytes : "";
}

bool File::write(std::string_view bytes) const {
  return transfer(pwrite, handle_, bytes.data(), bytes.size()) &&
         ftruncate(descriptor(handle_), static_cast<off_t>(bytes.size())) == 0;
}

void File::touch() const { futimens(descriptor(handle_), nullptr); }

File::Lock File::try_to_lock() {
  is_locked_ = flock(descriptor(handle_), LOCK_EX | LOCK_NB) == 0;
  return is_locked_ ? Lock::taken : errno == EWOULDBLOCK ? Lock::busy : Lock::failed;
}

void make_private_directory(const std::string& path) {
  if (mkdir(path.c_str(), 0700) == 0 || errno != ENOENT) return;
  const std::size_t slash = path.rfind('/');
  if (slash == 0 || slash == std::string::npos) return;
  make_private_directory(path.substr(0, slash));
  mkdir(path.c_str(), 0700);
}

bool may_write(std::uint64_t bytes) {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) != 0 || bytes <= limit.rlim_cur;
}

}  // namespace kiln::os
