#include "fuzz/stand_ins.h"

#include <netdb.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <optional>
#include <utility>

#include "base/module.h"
#include "fuzz/fuzzer.h"

namespace howdah::fuzz {
namespace {

Descriptor next_socket;
std::size_t receive_step = SIZE_MAX;
std::optional<std::map<std::string, std::string>> only_files;

void write_whole(const Descriptor& file, std::string_view bytes) {
  require(std::cmp_equal(::write(file.get(), bytes.data(), bytes.size()), bytes.size()),
          "the input fits into the kernel's buffer");
}

int fail_with(int error_number) {
  errno = error_number;
  return -1;
}

int open_in_memory(const char* path) {
  const auto found = only_files->find(path);
  if (found == only_files->end()) return fail_with(ENOENT);
  Descriptor file(::memfd_create("input", MFD_CLOEXEC));
  write_whole(file, found->second);
  ::lseek(file.get(), 0, SEEK_SET);
  return file.release();
}

}  // namespace

ScriptedServer::ScriptedServer(std::string_view bytes, std::size_t step) {
  std::array<int, 2> ends{};
  require(::socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends.data()) == 0,
          "there is a socket pair");
  own_end_ = Descriptor(ends[0]);
  next_socket = Descriptor(ends[1]);
  receive_step = step;
  write_whole(own_end_, bytes);
  ::shutdown(own_end_.get(), SHUT_WR);
}

ScriptedServer::~ScriptedServer() { next_socket = Descriptor(); }

void ScriptedServer::set_step(std::size_t step) { receive_step = step; }

OnlyFiles::OnlyFiles(std::map<std::string, std::string> files) { only_files = std::move(files); }

OnlyFiles::~OnlyFiles() { only_files.reset(); }

// NOLINTBEGIN(readability-identifier-naming): the linker's --wrap wants these names.
extern "C" {

ssize_t __real_recv(int socket, void* buffer, std::size_t size, int flags);
int __real_open(const char* path, int flags, mode_t mode);
int __real_access(const char* path, int mode);

int __wrap_getaddrinfo(const char* /*host*/, const char* /*port*/, const addrinfo* /*hints*/,
                       addrinfo** found) {
  static sockaddr nowhere{};
  static addrinfo only{.ai_addrlen = sizeof nowhere, .ai_addr = &nowhere};
  *found = &only;
  return 0;
}

void __wrap_freeaddrinfo(addrinfo* /*found*/) {}

int __wrap_socket(int /*domain*/, int /*type*/, int /*protocol*/) {
  return next_socket.is_open() ? next_socket.release() : fail_with(EACCES);
}

int __wrap_connect(int /*socket*/, const sockaddr* /*address*/, socklen_t /*size*/) { return 0; }

ssize_t __wrap_recv(int socket, void* buffer, std::size_t size, int flags) {
  return __real_recv(socket, buffer, std::min(size, receive_step), flags);
}

int __wrap_open(const char* path, int flags, mode_t mode) {
  return only_files ? open_in_memory(path) : __real_open(path, flags, mode);
}

int __wrap_access(const char* path, int mode) {
  if (!only_files) return __real_access(path, mode);
  return only_files->contains(path) ? 0 : fail_with(ENOENT);
}

int __wrap_getentropy(void* buffer, std::size_t size) {
  std::memset(buffer, 'r', size);
  return 0;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace howdah::fuzz

// In place of base/module.cc: the LZO module is linked in, and is the only one.
extern "C" const howdah::ModuleEntry* howdah_module();

namespace howdah {

const char* build_version() { return ""; }

void* start_module(const ModuleName& /*module*/) { return howdah_module()->start(cancel_slot()); }

}  // namespace howdah
